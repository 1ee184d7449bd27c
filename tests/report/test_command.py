"""`bfd report` on what bfd-train really writes, and the four files that it makes."""

import base64
import json
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest

from bfd.cli.main import main
from bfd.report.document import Document, Line, Section, Table
from bfd.report.latex import latex
from bfd.report.sweep import FILES, write_report
from tests.report.results import failed, finished
from tests.support import SMALL, command, rows

AWKWARD = ["=1+1", "<script>", "_a|b *c*", "$x^2$ 5% & \\input{y}\x07"]


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.text, self.images, self.links = set(), [], {}, []
        self.feed((folder / "report.html").read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        attributes = dict(attributes)
        self.links += [attributes[key] for key in ("src", "href") if key in attributes]
        if tag == "img":
            svg = ElementTree.fromstring(base64.b64decode(attributes["src"].partition(",")[2]))
            self.images[attributes["alt"]] = [each.text for each in svg.findall(".//{*}text")]

    def handle_data(self, text):
        self.text.append(text)


def read(folder, name):
    return (folder / name).read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    swept = ["method=maml,protonet", "split.shots=1,2,500", "split.score_snr_db=[0]"]
    command("-m", *swept, *SMALL, "method.steps=2", "hydra.sweep.dir=.", cwd=folder, check=False)
    assert main(["report", str(folder)]) == 0
    return folder


def job_of(sweep, method, shots):
    lines = rows(sweep / "results.csv")
    (line,) = [each for each in lines if (each["method"], each["split.shots"]) == (method, shots)]
    return line, sweep / line["folder"]


def test_a_real_sweep_is_reported_in_full(sweep):
    line, folder = job_of(sweep, "maml", "2")
    accuracy = json.loads(read(folder, "result.json"))["accuracy"]
    summary = read(sweep, "summary.md")
    assert float(line["accuracy"]) == accuracy
    assert f"{100 * accuracy:.2f}" in summary.partition(f"| {line['row']} |")[2].splitlines()[0]
    assert "4 finished" in summary and "2 failed" in summary and "500 shots" in summary
    assert "not started" not in summary

    page = Page(sweep)
    assert list(page.images) == [
        "Accuracy against shots",
        "Accuracy against noise added after training",
        "Convergence",
        "Accuracy against size and time",
        "Confusion matrices",
        "t-SNE of the features",
    ]
    assert all("Simulated signals" in texts for texts in page.images.values())
    assert all(link.startswith(("data:", "#")) for link in page.links)


def test_a_sweep_that_never_reached_a_method_says_so(sweep, tmp_path):
    shutil.copy(sweep / "multirun.yaml", tmp_path)
    for shots in ("1", "2", "500"):
        _, folder = job_of(sweep, "maml", shots)
        shutil.copytree(folder, tmp_path / folder.name, ignore=shutil.ignore_patterns("*.npz"))
    warning = write_report(tmp_path).warnings[0]
    assert "3 of its 6 jobs have not started, from method=protonet split.shots=1 on" in warning


def test_one_runs_folder_gives_the_same_files_every_time(sweep, tmp_path):
    folder = shutil.copytree(job_of(sweep, "maml", "1")[1], tmp_path / "run")
    (folder / "embeddings.npz").write_bytes(b"cut short")
    assert write_report(folder).overview == "Jobs: 1 finished."
    first = [read(folder, name) for name in FILES]
    write_report(folder)
    assert [read(folder, name) for name in FILES] == first


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    result = {"classes": AWKWARD, "confusion": np.eye(4, dtype=int).tolist(), "notes": AWKWARD}
    for target in [*AWKWARD, *range(4)]:
        for seed in (0, 1):
            place = {"split.target": target, "split.source": ["[*"], "seed": seed}
            job = finished(folder, result=result, set=place, accuracy=0.5 + seed / 10)
            np.savez(job / "embeddings.npz", features=np.eye(8), labels=np.arange(8) % 4)
    failed(folder / "-2+3", "+x=<script>", error="@SUM(1) <script>")
    write_report(folder)
    return folder


def test_names_stay_text_in_the_page_and_its_figures(awkward):
    page = Page(awkward)
    assert "script" not in page.tags
    assert set(AWKWARD) <= set(page.text)
    for title in ("Confusion matrices", "t-SNE of the features"):
        assert {"=1+1", "<script>", " _a|b *c*"} <= set(page.images[title])
    assert "$x^2$ 5% & \\input{y}" in page.images["t-SNE of the features"]


def test_an_axis_of_perfect_scores_ends_at_100(tmp_path):
    for method in ("maml", "reptile"):
        finished(tmp_path, f"method={method}", accuracy=1.0, result={"parameters": 5})
    write_report(tmp_path)
    texts = Page(tmp_path).images["Accuracy against size and time"]
    assert max(int(text) for text in texts if text.isdigit()) == 100


def test_names_stay_text_in_a_spreadsheet(awkward):
    lines = rows(awkward / "results.csv")
    every = [cell for line in lines for pair in line.items() for cell in pair]
    assert not [cell for cell in every if cell.startswith(("=", "+", "-", "@"))]
    assert "'=1+1" in {line["split.target"] for line in lines}


def test_names_stay_text_in_markdown_and_latex(awkward):
    summary, tex = read(awkward, "summary.md"), read(awkward, "tables.tex")
    assert "<script>" not in summary
    assert r"| =1+1 | &lt;script&gt; | \_a\|b \*c\* |" in summary
    assert r"=1+1 & \textless{}script\textgreater{} & \_a\textbar{}b" in tex
    assert r"\$x\textasciicircum{}2\$ 5\% \& \textbackslash{}input\{y\}" in tex


def test_a_wide_latex_table_is_split_with_each_figure_under_its_heading():
    header = ["Method", *(f"t{i}" for i in range(11))]
    line = Line(["svm", *(f"v{i}" for i in range(11))], best=frozenset([9]))
    section = Section("cwru", [], [Table("Accuracy", header, [line], numbers=range(1, 12))], [])
    lines = latex(Document("", "", [], [section], None)).splitlines()
    assert [each for each in lines if " & " in each] == [
        r"Method & t0 & t1 & t2 & t3 & t4 & t5 \\",
        r"svm & v0 & v1 & v2 & v3 & v4 & v5 \\",
        r"Method & t6 & t7 & t8 & t9 & t10 \\",
        r"svm & v6 & v7 & \textbf{v8} & v9 & v10 \\",
    ]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_tables_compile_and_fit_the_page(sweep, awkward, tmp_path):
    (tmp_path / "paper.tex").write_text(
        "\\documentclass{article}\\usepackage{booktabs,graphicx}\\begin{document}\n"
        f"{read(sweep, 'tables.tex')}{read(awkward, 'tables.tex')}\\end{{document}}",
        encoding="utf-8",
    )
    arguments = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "paper.tex"]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout


def test_no_file_holds_a_path_of_this_machine(tmp_path):
    root = "/home/some one/rigs/pump"
    place = {"dataset.root": root, "method.weights": "/home/else/w.bfd"}
    result = {"notes": [f"{root}/a.wav is clipped."]}
    finished(tmp_path, "dataset=manifest", "dataset.root=x", set=place, result=result)
    failed(tmp_path / "a", f"dataset.root='{root}'", error=f"{root}/b.wav: no such file")
    failed(tmp_path / "b", r"dataset.root=/home/some\ one/fan", error=f"OSError: '{tmp_path}/c'")
    write_report(tmp_path)
    for name in FILES:
        for part in ("/home", "some one", "some\\", "rigs/", str(tmp_path.parent)):
            assert part not in read(tmp_path, name)
    assert ".../pump/b.wav: no such file" in read(tmp_path, "summary.md")


def test_an_unlabelled_target_gets_no_accuracy(tmp_path):
    result = {"confusion": [[0, 0], [0, 0]], "validation_accuracy": 0.9}
    folder = finished(tmp_path, accuracy=None, result=result)
    np.savez(folder / "embeddings.npz", features=np.eye(8), labels=np.full(8, -1))
    (section,) = write_report(tmp_path).sections
    assert "no labels" in section.notes[-1]
    assert section.tables[0].header == ["Method", "Source validation"]
    assert [*Page(tmp_path).images] == ["t-SNE of the features"]


def test_mixed_code_is_warned_of(tmp_path, capsys):
    finished(tmp_path, code="a")
    finished(tmp_path, code="b")
    assert main(["report", str(tmp_path)]) == 0
    assert "2 versions of the code" in capsys.readouterr().err


def test_a_folder_without_runs_is_refused_and_left_alone(tmp_path, capsys):
    (tmp_path / "summary.md").write_text("published")
    for name, cause in [("", "no runs here"), ("summary.md", "not a folder"), ("x", "no such")]:
        assert main(["report", str(tmp_path / name)]) == 1
        assert cause in capsys.readouterr().err
    assert read(tmp_path, "summary.md") == "published"


def test_a_sweep_of_failures_lists_them_and_fails(tmp_path):
    failed(tmp_path / "a", "method=svm", error="too few windows")
    assert main(["report", str(tmp_path)]) == 1
    assert "| failed | method=svm | too few windows | a |" in read(tmp_path, "summary.md")
