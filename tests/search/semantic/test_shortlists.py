from consolidator.search.semantic.shortlist import near_entries, nearest_statements
from tests.search.semantic.setting import MIGRATIONS, reading, settings, stock, turn_on

REWORDED = "Take a database backup prior to migrating."
RULES = ["Use tabs in makefiles.", "Snapshot the data before altering tables.", "Name branches after tickets."]


def pairs(product):
    with reading(product) as store:
        return [{first.path, second.path} for first, second, _ in near_entries(store)]


def test_entries_that_say_the_same_are_paired_and_left_alone(product):
    entry = stock(product)[0]
    twin = product.remember(REWORDED, keywords="backup, dump")
    assert pairs(product) == [{entry, twin}]
    product.ok("run")
    assert product.states() == ["active"] * 4
    product.ok("retire", twin, "--reason", "A repeat.")
    assert pairs(product) == []


def test_entries_of_two_projects_are_no_duplicates(product):
    for name, reminder in (("shop", MIGRATIONS), ("bank", REWORDED)):
        product.remember(reminder, keywords=f"{name}, backup", cwd=product.write(f"{name}/README", "").parent)
    assert pairs(product) == []


def test_the_nearest_rule_comes_first_and_retires_nothing(product, small):
    rules = product.write("managed/CLAUDE.md", "".join(f"- {rule}\n" for rule in RULES))
    turn_on(product, small, managed=[rules.parent])
    stock(product)
    notices = []
    found = nearest_statements(*settings(product), [MIGRATIONS], [*RULES, *RULES, ""], notices, limit=2)
    (best, closeness), (_, runner_up) = found[MIGRATIONS]
    assert best == RULES[1]
    assert closeness > runner_up
    assert notices == []
    product.ok("run")
    assert product.states() == ["active"] * 3


def test_nothing_is_shortlisted_with_the_feature_off_or_broken(product):
    stock(product)
    product.remember(REWORDED, keywords="backup, dump")
    product.ok("run")
    notices = []
    for change in (product.configure, lambda: turn_on(product, "/no/model")):
        change()
        assert (pairs(product), nearest_statements(*settings(product), [MIGRATIONS], RULES, notices)) == ([], {})
    assert len(notices) == 1


def test_a_near_pair_waits_in_review_for_the_users_ruling(product):
    stock(product)
    twin = product.remember(REWORDED, keywords="backup, dump")
    (item,) = product.json("review")
    assert (item["type"], item["path"]) == ("duplicate", str(twin))
    product.ok("review", "--reject", item["id"])
    assert product.json("review") == []
    product.ok("undo")
    kept = product.json("review", "--accept", item["id"])
    assert (kept["path"], twin.exists()) == (item["twin"], False)
    assert "dump" in kept["keywords"]


def test_a_rule_that_shares_no_word_with_an_entry_is_put_to_the_model(product, small):
    rules = product.write("managed/CLAUDE.md", "- Snapshot postgres prior to altering tables.\n- Use tabs.\n")
    product.remember(MIGRATIONS, keywords="migration")

    def planned():
        return [
            plan["request"]["messages"][0]["content"]
            for plan in product.json("run", "--llm", "--dry-run")["llm"]["planned"]
        ]

    product.configure(managed=[rules.parent])
    assert planned() == []
    turn_on(product, small, managed=[rules.parent])
    (request,) = planned()
    assert "Snapshot postgres" in request
    assert "tabs" not in request
