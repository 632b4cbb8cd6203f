#include <doctest/doctest.h>

#include "report/asking.h"

namespace nightjar {
namespace {

void RegressOnArm(World& world) {
  for (int night = 0; night < 2; ++night) {
    if (night > 0) world.Merge(1);
    world.On("x86").By("Fastchip").Night({{"rps", 1000}});
    world.On("arm").By(night == 0 ? "Oldchip" : "New|chip").Night({{"rps", night == 0 ? 500.0 : 300.0}});
  }
}

TEST_CASE("comments and summaries name the testbed and its new runner") {
  World world;
  RegressOnArm(world);
  for (const std::string& text : {CommentOn(world, 1), Ask(world.assessor(), AnswerNightly)}) {
    CHECK_HOLDS(text, "`prod-mix-no-fault[default]@arm` `rps`");
    CHECK_HOLDS(text, " on `arm`");
    CHECK_HOLDS(text, "ran on `Oldchip`, and the later on `New|chip`");
  }
}

TEST_CASE("what a new runner excuses is not called unmoved, and a first nightly is called the baseline") {
  World world("generic");
  const auto night = [&](const std::string& machine, double factor) {
    Measurements values;
    double noise = 0;
    for (const std::string_view name : {"a", "b", "c", "d", "e", "f", "g", "h"}) {
      values.push_back({"time", 100 * factor * (1 + (factor - 1) * (noise += 0.01)), name});
    }
    world.By(machine).Night(values);
  };
  night("Oldchip", 1);
  CHECK_HOLDS(Ask(world.assessor(), AnswerNightly), "first nightly, so it is the baseline");
  world.Merge(1);
  night("Newchip", 1.35);
  CHECK_HOLDS(Ask(world.assessor(), AnswerNightly), "none moved by more than a new runner could explain.");
  CHECK_HOLDS(CommentOn(world, 1), "in 8 series, though a new runner could hide one.");
}

TEST_CASE("answers filter by testbed, and TSV gains its column only where there are testbeds") {
  World world;
  RegressOnArm(world);
  CHECK(Ask(world.assessor(), AnswerSeries, {{"testbed", "a*"}}, Format::kTsv) ==
        "scenario\tbackend\tmetric\tn\ttestbed\nprod-mix-no-fault\tdefault\trps\t2\tarm\n");
  const std::map<std::string, std::string> query = {{"commit", world.Tip()}, {"testbed", "arm"}};
  CHECK(Ask(world.assessor(), AnswerSamples, query, Format::kTsv).ends_with("\tNew|chip\tarm\n"));
  CHECK_HOLDS(Ask(world.assessor(), AnswerSamples, query), R"(`New\|chip` |)");
  CHECK_HOLDS(Ask(world.assessor(), AnswerVerdicts, {}, Format::kTsv), "\tfix-or-revert\ttrue\t\tarm\n");
  CHECK_HOLDS(RefusalOf<NotFoundError>([&] { Ask(world.assessor(), AnswerNoise, {{"testbed", "x68"}}); }), "@x68");
  World plain;
  plain.Nights({1000, 700});
  CHECK_LACKS(Ask(plain.assessor(), AnswerVerdicts, {}, Format::kTsv), "testbed");
}

TEST_CASE("a diff across testbeds compares nothing, and calls nothing missing") {
  World world;
  const std::string a = world.On("x86").Night({{"rps", 1000}});
  world.Merge(1);
  const std::string b = world.On("arm").Night({{"rps", 500}});
  const std::string diff = Ask(world.assessor(), AnswerDiff, {{"a", a}, {"b", b}});
  CHECK_HOLDS(diff, "No testbed measured both commits");
  CHECK_LACKS(diff, "missing");
}

TEST_CASE("a muted row is shown with its reason as text, and owners only in JSON") {
  World world("extends = 'keeper'\n[[series]]\nmute = '<b>|flaky'\nuntil = 2027-03-01\nowners = ['@acme/ingest']");
  world.Nights({1000, 700});
  const std::string comment = CommentOn(world, 1);
  CHECK_HOLDS(comment, R"(muted: `<b>\|flaky`, until 2027-03-01)");
  CHECK_HOLDS(comment, "Only series that the maintainers have muted");
  CHECK_LACKS(comment, "@acme");
  const std::string json = Ask(world.assessor(), AnswerVerdicts, {}, Format::kJson);
  CHECK_HOLDS(json, R"("owners":["@acme/ingest"])");
  CHECK_HOLDS(json, R"("until":"2027-03-01T00:00:00Z")");
}

TEST_CASE("the comment and the summary suggest a rename") {
  World world;
  world.Step({{"rps", 100, "parse_json"}}, {{"rps", 100, "parse_json_v2"}});
  CHECK_HOLDS(CommentOn(world, 1), R"(`"parse_json" = "parse_json_v2"`)");
  CHECK_HOLDS(Ask(world.assessor(), AnswerNightly), "[renames]");
}

}  // namespace
}  // namespace nightjar
