"""How far the assessors agree: overall, by pair and by topic."""

from flask import Blueprint, render_template, request

from campaign.analysis.agreement_statistics import STATISTICS
from campaign.reports import agreement as tables
from campaign.services import agreement
from campaign.services.permissions import Action
from campaign.web.access import allow, context
from campaign.web.forms import paginate
from campaign.web.judging.forms import Form, Whole

blueprint = Blueprint("agreement", __name__, url_prefix="/tracks/<track>/agreement")


class Asking(Form):
    relevant_from: Whole | None = None


@blueprint.get("")
@allow(Action.VIEW_JUDGMENTS)
def index(track: str) -> str:
    """`of` names the row whose every statistic and confusion matrix are shown."""
    names, by = request.args.getlist("assessor"), "topic" if request.args.get("by") == "topic" else "pair"
    report = agreement.report(context(), track, names, Asking.read(request.args).relevant_from)
    rows = [(tables.subject(report, row), row) for row in tables.rows_of(report, by)[:-1]]
    return render_template(
        "judging/agreement.html",
        report=report,
        by=by,
        page=paginate(rows),
        chosen=dict(rows).get(request.args.get("of", ""), report.overall),
        statistics=STATISTICS,
        people=agreement.PEOPLE,
    )
