// On the overview and the list: send what an earlier visit left unsaved, then show the figures that include it.

import * as courier from "./courier.js";
import { isLeftOver } from "./page.js";
import "./saving.js";

let outdated = false;
courier.on("saved", (change, answer, sentHere) => (outdated ||= sentHere && isLeftOver(change)));
courier.on("drained", () => outdated && location.reload());
courier.deliver();
