#include <doctest/doctest.h>

#include "formats/rules/rules_reader.h"
#include "model/commit_line.h"
#include "model/results.h"
#include "model/rules.h"
#include "model/status.h"

namespace nightjar {
namespace {

TEST_CASE("a prefix finds a commit on the line, one merged in, or several") {
  using State = CommitLocation::State;
  CommitLine line;
  line.Apply({true, {{{"aaaaaaa1"}}}});
  line.Apply({false, {{{"aaaaaaa2"}, {{"bbbbbbb1"}}}}});
  CHECK(line.Find("aaaaaaa2").OnLine());
  CHECK(line.Find("aaaaaaa").state == State::kAmbiguous);
  CHECK(line.Find("bbbbbbb").state == State::kOffLine);
  CHECK(line.Find("bbbbbbb").place == Place(1));
  for (const char* unknown : {"", "bbbbbb", "bbbbbbb2", "release-1"}) {
    CHECK(line.Find(unknown).state == State::kUnknown);
  }

  line.Apply({true, {{{"aaaaaaa2"}}}});
  CHECK(line.Find("aaaaaaa").place == Place(0));
  CHECK_FALSE(line.Find("bbbbbbb").Reachable());
}

TEST_CASE("a run is known by its id, else its time, else its content in any order") {
  const std::vector<Series> series = {{"a", "", "rps"}, {"b", "", "rps"}};
  CHECK(RunName({.time = 0, .id = "7"}, series) == "7");
  CHECK(RunName({.time = 0}, series) == "1970-01-01T00:00:00Z");
  const std::string name = RunName({.samples = {{0, 1}, {1, 2}}}, series);
  CHECK(name == RunName({.samples = {{1, 2}, {0, 1}}}, series));
  CHECK(name != RunName({.samples = {{0, 2}, {1, 1}}}, series));
}

TEST_CASE("an unknown commit is the same as none") {
  CHECK(SameCommit("abcdef1", "abcdef12"));
  CHECK_FALSE(SameCommit("", ""));
  CHECK_FALSE(IsCommitPrefix("abcdef"));
  CHECK(SeriesKey("ab", "", "c") != SeriesKey("a", "b", "c"));
}

TEST_CASE("a scenario's kind is its suffix, and no-fault without one") {
  const Rules rules = ReadRules("keeper");
  CHECK(rules.KindOf("read-no-fault") == 0);
  CHECK(rules.KindOf("read-fault") == 1);
  CHECK(rules.KindOf("default") == 0);
  CHECK(rules.BaseName("read-no-fault") == "read");
  CHECK(rules.MatchesScenario({"read"}, "read-fault"));
  CHECK_FALSE(rules.MatchesScenario({"read"}, "read-multi-fault"));
  CHECK(rules.CanonicalMetric("read_p99") == "read_p99_ms");
}

TEST_CASE("a direction comes from a rule by name, then the results, then a glob") {
  CHECK(ReadRules("keeper").DirectionOf("rps", Direction::kLower) == Direction::kHigher);
  const Rules generic = ReadRules("generic");
  CHECK(generic.DirectionOf("run_time", Direction::kHigher) == Direction::kHigher);
  CHECK(generic.DirectionOf("run_time", Direction::kUnknown) == Direction::kLower);
}

TEST_CASE("a path pattern is a file, a folder or a glob") {
  CHECK(MatchesPath({"bench"}, "bench/a/b.cc"));
  CHECK(MatchesPath({"*.lua"}, "a/b.lua"));
  CHECK_FALSE(MatchesPath({"bench", "bench/"}, "benchmarks/b.cc"));
}

TEST_CASE("each verdict's name parses back") {
  for (int i = 0; i <= static_cast<int>(Verdict::kFailure); ++i) {
    CHECK(ParseVerdict(Name(static_cast<Verdict>(i))) == static_cast<Verdict>(i));
  }
  CHECK_FALSE(ParseVerdict("block"));
}

}  // namespace
}  // namespace nightjar
