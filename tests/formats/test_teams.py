import pytest

from campaign.errors import InputError
from campaign.formats.streams import Upload
from campaign.formats.teams import read_teams


@pytest.mark.parametrize(
    "text",
    [
        "x\tTeam A\ny\tb\n",
        "run\tteam\r\n\r\nx\tTeam A\r\ny\tb",
        "\ufeffTeams of 2027\n\nGroup;Run ID;Notes\nTeam A;x;\n;;\nb;y;late\n",
        '"tag","team"\n"x","Team A"\n"y", "b"\n',
        "Team,System\nTeam A,x\nb,y\n",
        "# by hand\nx   Team A\ny b\n",
    ],
)
def test_a_list_as_people_save_it(text):
    assert read_teams(Upload("teams", text.encode())) == {"x": "Team A", "y": "b"}


@pytest.mark.parametrize("text", ["x\ta\ny\nz\tb\n", "x\ta\nx\tb\n", "x\ta\ny\tb\tc\n"])
def test_an_unclear_line_is_named(text):
    with pytest.raises(InputError, match="teams, line 2"):
        read_teams(Upload("teams", text.encode()))


def test_a_third_column_is_no_part_of_the_name():
    assert read_teams(Upload("teams", b"run team kind\nx a manual\n")) == {"x": "a"}
