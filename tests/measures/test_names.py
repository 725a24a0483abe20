import pytest
from hypothesis import given
from hypothesis import strategies as st

from campaign.errors import InputError
from campaign.measures import reference
from campaign.measures.names import parse, printed_names
from campaign.measures.registry import measures
from tests.support import ROOT


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("nDCG@10 ndcg@10 ndcg_cut_10 ndcg_cut.10", "ndcg_cut_10"),
        ("R@1000 MRR Bpref AP MAP@5", "map bpref recip_rank recall_1000 map_cut_5"),
        ("RR@10 AP(rel=2) P(rel=2)@5", "AP(rel=2) RR@10 P(rel=2)@5"),
        ("P.23.4,5 P@7", "P_5 P_7 P_23"),
        (
            "set set_F.0.5",
            "num_q num_ret num_rel num_rel_ret utility set_P set_relative_P set_recall set_map set_F_0.5",
        ),
        ("iprec_at_recall_0.10 IPrec@.4 judged@10", "iprec_at_recall_0.10 IPrec@0.4 Judged@10"),
    ],
)
def test_spellings(typed, printed):
    assert printed_names(typed.split()) == printed.split()


def test_every_printed_name_reads_back_as_itself():
    for request in parse([*measures(), "ndcg.1=2", "rbp.p=0.5", "utility.2,-1,0,0", "F(beta=2)@5", "AP(rel=2)@9"]):
        assert parse([request.name]) == [request]


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("ndgc@10", "Did you mean ndcg"),
        ("recip_rank.10", "RR@10"),
        ("nDCG(rel=2)@10", "cannot take rel=2"),
        ("AP(level=2)", "It takes rel=2"),
        ("P@0", "above 0"),
        ("P@1e99", "not a usable number"),
        ("rbp.p=2", "out of range"),
        ("rbp.0.8", "not pairs"),
        ("utility.1,2", "Give it 4"),
    ],
)
def test_refusals(typed, said):
    with pytest.raises(InputError, match=said):
        parse([typed])


@given(st.lists(st.sampled_from([*"P@._()=,{}:-0 ", "ndcg", "rel", "gains", "10", "nan", "rbp", "p"])).map("".join))
def test_any_name_gives_rows_or_our_error(name):
    try:
        assert parse([name])
    except InputError as error:
        assert error.remedy


def test_the_reference_page_is_current():
    page = (ROOT / "docs/measures.md").read_text("utf-8")
    assert page == reference.markdown(), "run: python -m campaign.measures.reference > docs/measures.md"
