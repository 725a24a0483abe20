// The changes that the server has not acknowledged, oldest first, on this device's disk.
// There is one store for each person and track, which all their tabs share.

import { setup } from "./page.js";

const TABLE = "changes";
let connection;

function connect() {
  connection ??= new Promise((resolve, reject) => {
    const opening = indexedDB.open(setup.store);
    opening.onupgradeneeded = () => opening.result.createObjectStore(TABLE, { keyPath: "id", autoIncrement: true });
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = () => reject(opening.error);
  });
  return connection;
}

// Resolves once the transaction has ended; with "strict" durability, that is once it is flushed to disk.
async function transact(mode, durability, act) {
  try {
    const transaction = (await connect()).transaction(TABLE, mode, { durability });
    const request = act(transaction.objectStore(TABLE));
    return await new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
    });
  } catch (error) {
    // Browsers close the connection of a tab that sleeps.
    connection = undefined;
    throw error;
  }
}

export const all = () => transact("readonly", "default", (table) => table.getAll());

export const add = (change) => transact("readwrite", "strict", (table) => table.add(change));

// If a crash undoes this, the change is only sent again, which the server recognises.
export const remove = (id) => transact("readwrite", "relaxed", (table) => table.delete(id));

// Another tab may have delivered the change meanwhile, and then it must not come back.
export const amend = (id, fields) =>
  transact("readwrite", "default", (table) => {
    const lookup = table.get(id);
    lookup.onsuccess = () => lookup.result && table.put({ ...lookup.result, ...fields });
    return lookup;
  });
