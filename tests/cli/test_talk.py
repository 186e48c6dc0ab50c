from samples import ok, run


def test_a_talk_is_made_ordered_and_checked(saved):
    ok("bookmark", saved, "--view", "all-maps", "--caption", "First")
    ok("bookmark", saved, "mug-01", "--space", "d2", "--space", "fused")
    duel, maps = ok("talk", saved, "--keep", "2, 1", "--json")["steps"]
    assert (duel["title"], duel["spaces"], maps["caption"]) == ("mug-01", ["d2", "fused"], "First")
    assert "no step 3" in run("talk", saved, "--keep", "3").stderr
    ok("remove", saved, "fused")
    checked = run("talk", saved)
    assert checked.returncode == 1 and "Step 1: The space 'fused' is missing." in checked.stdout
