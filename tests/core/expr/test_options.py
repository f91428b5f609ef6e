"""The names in --start and --set, against those of the formula."""

import json

import pytest


@pytest.mark.parametrize(
    ("loss", "start"),
    [
        ("x^2 + y^2", "y=1,x=2"),
        ("x^2 + y^2", "(x = 2, y = 1)"),
        ("theta[0]^2 + theta[1]^2", "theta[1]=1,θ[0]=4/2"),
        ("x_1^2 + x_2^2", "c(x2=1, x_1=2)"),
    ],
)
def test_a_start_is_matched_by_name(loss, start, cli):
    out = cli(f"run --loss '{loss}' --start '{start}' --optimizer gd:lr=0.25 --steps 1 --json")[1]
    assert json.loads(out)["runs"][0]["final"] == [1, 0.5]


@pytest.mark.parametrize("start", ["a=1,b=2", "y=1,2", "x=1,x=2", "y=1", "x=1,y=2,x=3"])
def test_a_start_with_other_names_is_refused(start, cli):
    assert "each of the weights x, y once" in cli(f"run --loss x^2+y^2 --start {start}")[2]


def test_a_second_weight_gets_its_heading_suggested(cli):
    assert "beginning with f(w, b) =" in cli("run --loss (w-1)^2+(b-2)^2")[2]
    out = cli("run --loss 'f(w, b) = (w-1)^2+(b-2)^2' --optimizer newton --json")[1]
    assert json.loads(out)["runs"][0]["final"] == pytest.approx([1, 2])


@pytest.mark.parametrize("loss", [r"\sum_{i=1}^{n} x_i^2", "lambda x, n=2: x**n"])
def test_a_name_that_the_formula_fixes_cannot_be_set(loss, cli):
    assert "--set cannot change n" in cli(f"run --loss '{loss}' --set n=5")[2]
