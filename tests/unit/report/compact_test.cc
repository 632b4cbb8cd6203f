#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "report/asking.h"
#include "report/present/others_cells.h"
#include "support/random_story.h"

namespace nightjar {
namespace {

using JsonValue = nlohmann::json;
using Parameters = std::map<std::string, std::string>;

const Parameters kWholeRange = {{"from", "2000-01-01"}};

Parameters Compact(Parameters query) {
  query["compact"] = "true";
  return query;
}

// The usual form of a compact answer, by the rules of docs/cli.md.
JsonValue Expanded(JsonValue answer) {
  for (JsonValue& pull : answer.at("pulls")) {
    const auto take = [](JsonValue& object, const char* key) {
      JsonValue value = object.at(key);
      object.erase(key);
      return value;
    };
    const auto others = [&](size_t index) {
      JsonValue group = answer.at("groups").at(index);
      std::erase(group.at("pulls").get_ref<JsonValue::array_t&>(), pull.at("pr"));
      return group;
    };
    const JsonValue shared = take(pull, "shared_with_group");
    pull["shared_with"] = shared.is_null() ? shared : others(shared);
    pull["co_merged"] = others(take(pull, "co_merged_group")).at("pulls");
    pull["likely"] = answer.at("groups").at(take(pull, "likely_group").get<size_t>()).at("pulls");
    JsonValue& windows = pull["adjacent"]["windows"] = JsonValue::array();
    for (const size_t index : take(pull["adjacent"], "window_indexes")) {
      JsonValue& window = windows.emplace_back(answer.at("windows").at(index));
      const JsonValue group = others(take(window, "group"));
      window["co_merged"] = group.at("pulls");
      window["other_commits"] = group.at("other_commits");
    }
  }
  answer.erase("groups");
  answer.erase("windows");
  return answer;
}

// Two windows of `pulls` each, whose numbers alternate. The second holds a regression.
void MergeIntoTwoWindows(World& world, int pulls) {
  world.Night({{"rps", 1000}});
  for (const int first : {1000, 1001}) {
    for (int i = 0; i < pulls; ++i) world.Merge(first + 2 * i);
    world.Night({{"rps", first == 1000 ? 1000.0 : 700.0}});
  }
}

TEST_CASE("the compact form says all that the usual one does") {
  const std::vector<std::pair<Outcome (*)(AnswerContext&), Parameters>> questions = {
      {AnswerRange, kWholeRange}, {AnswerPullList, {}}, {AnswerVerdicts, {}}, {AnswerVerdicts, {{"summary", "true"}}}};
  for (const unsigned seed : {1, 2, 3, 4}) {
    CAPTURE(seed);
    RandomStory story(seed, seed > 2);
    World& world = story.world;
    for (const auto& [answer, query] : questions) {
      const JsonValue usual = JsonValue::parse(Ask(world.assessor(), answer, query, Format::kJson));
      REQUIRE(usual.at("pulls").size() > 5);
      CHECK(Expanded(JsonValue::parse(Ask(world.assessor(), answer, Compact(query), Format::kJson))) == usual);
    }
  }
}

TEST_CASE("four times the PRs of a window give about four times the answer") {
  World few, many;
  MergeIntoTwoWindows(few, 260);
  MergeIntoTwoWindows(many, 4 * 260);
  const auto check = [&](Outcome (*answer)(AnswerContext&), const Parameters& query, Format format) {
    CHECK(Ask(many.assessor(), answer, query, format).size() < 4.1 * Ask(few.assessor(), answer, query, format).size());
  };
  for (const Format format : {Format::kJson, Format::kTsv, Format::kMarkdown}) {
    CAPTURE(static_cast<int>(format));
    const auto linear = [&](const Parameters& query) { return format == Format::kJson ? Compact(query) : query; };
    check(AnswerRange, linear(kWholeRange), format);
    check(AnswerPullList, linear({{"since", "2000-01-01"}}), format);
    check(AnswerVerdicts, linear({{"summary", "true"}}), format);
    check(AnswerNightly, {}, format);
    check(AnswerNightlies, {}, format);
    check(AnswerRegressions, {}, format);
  }
  check(AnswerVerdicts, {}, Format::kTsv);
  const JsonValue range = JsonValue::parse(Ask(many.assessor(), AnswerRange, Compact(kWholeRange), Format::kJson));
  CHECK(range.at("windows").size() == 2);
  CHECK(range.at("groups").size() == 3);  // With the empty one of the likely PRs.
}

TEST_CASE("a TSV repeats a short list, unless it is compact") {
  World world;
  MergeIntoTwoWindows(world, 2);
  const auto co_merged = [&](const Parameters& query) {
    constexpr size_t kColumn = 5;
    const std::string table = Ask(world.assessor(), AnswerPullList, query, Format::kTsv);
    std::vector<std::string> cells;
    for (const std::string_view line : Split(Trim(table), '\n')) cells.emplace_back(Split(line, '\t').at(kColumn));
    return Joined(cells);
  };
  CHECK(co_merged({}) == "co_merged\n1002\n1003\n1000\n1001");
  CHECK(co_merged(Compact({})) == "co_merged\ngroup-0: 1000 1002\ngroup-1: 1001 1003\ngroup-0\ngroup-1");
}

TEST_CASE("a table's cell names the PRs that the whole list would") {
  World world;
  MergeIntoTwoWindows(world, 12);
  SayOf(world, 1021, TriageDecision::Kind::kBlame, "found by bisection");
  const Links links;
  const Presenter show{world.snapshot(), links};
  std::vector<Assessment> assessments;
  for (int pr = 1000; pr < 1024; ++pr) assessments.push_back(world.Of(pr));
  OthersCells cells(show);
  for (const Assessment& one : assessments) {
    CHECK(cells.Links(one, one.co_merged) == show.For(one).PullLinks(one.co_merged.Pulls(), kPullsInCell));
  }
  CHECK_HOLDS(cells.Links(assessments[1], assessments[1].co_merged), "1021");
}

TEST_CASE("a reader that has been overtaken still compares each gap once") {
  World world;
  MergeIntoTwoWindows(world, 2);
  Assessor overtaken = world.assessor();
  world.Night({{"rps", 900}}, world.CommitAt(0));
  world.snapshot();
  const Assessment first = overtaken.Assess(PrNumber(1000), Detail::kSummary);
  overtaken.Assess(PrNumber(1001), Detail::kSummary);
  CHECK(overtaken.Assess(PrNumber(1002), Detail::kSummary).adjacent == first.adjacent);
}

}  // namespace
}  // namespace nightjar
