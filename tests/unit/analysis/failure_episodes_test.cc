#include "analysis/regress/failure_episodes.h"

#include <doctest/doctest.h>

#include "support/world.h"

namespace nightjar {
namespace {

// A PR and a nightly for each character of the two counters' stories: "x" fails, "0" is zero, "." is absent. Returns
// each episode's first nightly, its end and its number of counters.
std::string EpisodesOf(std::string_view mix, std::string_view reads = "") {
  World world;
  for (size_t night = 0; night < mix.size(); ++night) {
    Measurements values = {{"rps", 1000}};
    for (const auto& [story, scenario] : {std::pair{mix, kMix}, {reads, kReads}}) {
      if (night < story.size() && story[night] != '.') {
        values.push_back({kCommitsFailed, story[night] == 'x' ? 2.0 : 0, scenario});
      }
    }
    world.Merge(static_cast<int>(night) + 1);
    world.Night(values);
  }
  std::string text;
  for (const auto& episode : FindFailureEpisodes(world.snapshot())) {
    text +=
        fmt::format("[{} {} {}]", episode->post.value() - 1,
                    episode->ended_at ? std::to_string(episode->ended_at->value() - 1) : "-", episode->counters.size());
  }
  return text;
}

TEST_CASE("an episode lasts from a counter's first failure to a zero that holds") {
  CHECK(EpisodesOf("000").empty());
  CHECK(EpisodesOf("x") == "[0 - 1]");
  CHECK(EpisodesOf("0xx0") == "[1 3 1]");
  CHECK(EpisodesOf("0x..") == "[1 - 1]");
  CHECK(EpisodesOf("0x.0") == "[1 3 1]");
  CHECK(EpisodesOf("0x00000x0") == "[1 8 1]");
  CHECK(EpisodesOf("0x000000x") == "[1 2 1][8 - 1]");
}

TEST_CASE("counters that fail in one nightly are one episode, which ends with the last of them") {
  CHECK(EpisodesOf("0x00", "0xx0") == "[1 3 2]");
  CHECK(EpisodesOf("0x00", "0xxx") == "[1 - 2]");
  CHECK(EpisodesOf("0xx0", "00x0") == "[1 3 1][2 3 1]");
}

TEST_CASE("an episode has the PRs since its counter's last reading") {
  World world;
  world.Night({{kCommitsFailed, 0}});
  world.Merge(1);
  world.Night({{"rps", 500, kMixFault}});
  world.Merge(2);
  world.Night({{kCommitsFailed, 1}});
  CHECK(FindFailureEpisodes(world.snapshot()).at(0)->landed.pulls == Prs(1, 2));
}

TEST_CASE("under the generic rules, a benchmark that reports a result again has ended its failure") {
  World world("generic");
  const std::string counter = world.snapshot().rules().counters.at(0).name;
  world.Night({{"time", 10}});
  world.Merge(1);
  world.Night({{counter, 1}, {"time", 10, kReads}});
  world.Merge(2);
  world.Night({{"time", 10, kReads}});
  CHECK_FALSE(FindFailureEpisodes(world.snapshot()).at(0)->ended_at);
  world.Merge(3);
  const std::string mended = world.Night({{"time", 10}});
  world.Merge(4);
  world.Night({{"time", 10}});
  CHECK(FindFailureEpisodes(world.snapshot()).at(0)->ended_at == world.PlaceOf(mended));
}

}  // namespace
}  // namespace nightjar
