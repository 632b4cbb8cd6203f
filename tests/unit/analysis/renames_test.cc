#include <doctest/doctest.h>

#include "support/world.h"

namespace nightjar {
namespace {

using Suite = std::map<std::string, double>;

Assessment StepBetween(World& world, const Suite& before, const Suite& after) {
  const auto measured = [](const Suite& suite) {
    Measurements values;
    for (const auto& [name, rps] : suite) values.push_back({"rps", rps, name});
    return values;
  };
  return world.Step(measured(before), measured(after));
}

// The entries that are suggested, as lines of a rules file.
std::string Suggested(const Suite& before, const Suite& after) {
  World world;
  std::string lines;
  for (const Caveat& caveat : StepBetween(world, before, after).adjacent->caveats) {
    const auto* renames = std::get_if<LikelyRenames>(&caveat);
    if (renames == nullptr) continue;
    for (const auto& [from, to] : renames->entries) lines += fmt::format("'{}' = '{}'\n", from, to);
  }
  return lines;
}

TEST_CASE("a rename is suggested by like names and values") {
  CHECK(Suggested({{"parse_json", 100}, {"sort_ints", 100}}, {{"parse_json_v2", 101}, {"sort_integers", 100}}) ==
        "'parse_json' = 'parse_json_v2'\n'sort_ints' = 'sort_integers'\n");
  CHECK(Suggested({{"get", 100}}, {{"lookup", 102}}) == "'get' = 'lookup'\n");
  CHECK(Suggested({{"get", 100}}, {{"lookup", 130}}).empty());
  CHECK(Suggested({{"parse_json", 100}}, {{"parse_json_v2", 900}}).empty());
  CHECK(Suggested({{"parse_json", 100}, {"parse_json_v2", 100}}, {{"parse_json_v2", 100}}).empty());
}

TEST_CASE("many renames of one shape make one entry, which joins their histories") {
  for (const auto& [from, to] : {std::pair("Get{}-4", "Get{}-16"), {"old/kv.Get{}", "store/kv.Get{}"}}) {
    Suite before, after;
    for (int i = 0; i < 60; ++i) {
      before[fmt::format(fmt::runtime(from), i)] = after[fmt::format(fmt::runtime(to), i)] = 100 + 10 * i;
    }
    const std::string entry = Suggested(before, after);
    CHECK(std::ranges::count(entry, '\n') == 1);
    World world("extends = 'keeper'\n[renames]\n" + entry);
    CHECK(StepBetween(world, before, after).adjacent->judged == 60);
  }
}

TEST_CASE("no pattern is suggested that would rename what stayed") {
  const std::string entries = Suggested({{"alpha-4", 1}, {"gamma-4", 10}, {"delta-4", 100}, {"kept-4", 5}},
                                        {{"alpha-8", 1}, {"gamma-8", 10}, {"delta-8", 100}, {"kept-4", 5}});
  CHECK_HOLDS(entries, "'gamma-4' = 'gamma-8'");
  CHECK_LACKS(entries, '*');
}

}  // namespace
}  // namespace nightjar
