"""A whole company, with nobody at a keyboard."""

from concurrent.futures import ThreadPoolExecutor

from homes import eventually, following, forbidding

HOMES = 200


def test_200_homes_follow_a_tag_and_every_event_arrives(author, new_home, stable, key, registry, collector):
    first = author.publish(stable, forbidding("one"), key)
    homes = [new_home(collector.config + following(stable, key)) for _ in range(HOMES)]

    def everyone_works(denied, passed):
        def session(home):
            home.start_session()
            assert home.denies(denied) and home.bash(passed) == "pass"
            home.event("SessionEnd")

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(session, homes))

    everyone_works(denied="one", passed="two")
    second = author.publish(stable, forbidding("two"), key)
    everyone_works(denied="two", passed="one")
    author.publish(stable, forbidding("unsigned"))
    collector.meddle = lambda _: (503, {}, b"")
    everyone_works(denied="two", passed="unsigned")
    collector.meddle = lambda _: None
    registry.stop()
    everyone_works(denied="two", passed="one")

    written = {record["id"] for home in homes for record in home.journal()}
    assert len(written) == HOMES * 4 * 4
    eventually(lambda: set(collector.ids()) == written)
    denials = {log["log.record.uid"]: log for log in collector.logs if log["tenter.verdict"] == "deny"}.values()
    versions = [(log["tenter.pack.version"], log["tenter.rule"]) for log in denials]
    assert (versions.count((first, "no-one")), versions.count((second, "no-two"))) == (HOMES, 3 * HOMES)
    assert len({log["tenter.project"] for log in denials}) == HOMES
