from samples import ok, run


def test_no_output_overwrites_an_input_or_a_study(project, own_meshes, tmp_path):
    labels = tmp_path / "labels.csv"
    labels.write_text("id,class\n" + "".join(f"car-0{n},car\n" for n in (1, 2, 3)))
    ok("prune", project, "mine", "--name", "p")
    (tmp_path / "link.csv").hardlink_to(tmp_path / "mine.csv")
    files = [labels, tmp_path / "mine.csv", project / "study.json", own_meshes / "car/car-01.ply"]
    before = [path.read_bytes() for path in files]
    for arguments in (
        ["export", project, "mine", tmp_path / "mine.csv"],
        ["export", project, "mine", tmp_path / "link.csv"],
        ["export", project, "p", project / "study.json"],
        ["report", project, project / "study.json"],
        ["report", project, own_meshes / "car/car-01.ply"],
        ["evaluate", project, "--labels", labels, "--table", labels],
        ["query", project, "car-01", "--table", tmp_path / "mine.csv"],
    ):
        assert "write to another file" in run(*arguments).stderr
    assert [path.read_bytes() for path in files] == before
