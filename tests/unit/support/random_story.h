#pragma once

#include <cstdlib>
#include <random>

#include "support/world.h"

namespace nightjar {

// Short reaches and histories, so that a story of 30 nights has PRs that a new fact must leave alone.
inline const std::string kShortRules = R"(
adjacent = {max_gap = 3, await_nightlies = 3}
[[confounds]]
pr = 9
metrics = ["rps"]
[[series]]
testbeds = ["arm"]
metrics = ["peak_mem_gb"]
mute = "flaky"
until = 2026-05-25
)";

// Thirty simulated nights of merges, branch runs, steps, failures and gaps.
class RandomStory {
 public:
  explicit RandomStory(unsigned seed, bool on_testbeds = false)
      : random(seed),
        rules(seed % 2 == 0 ? "extends = 'keeper'" + kShortRules : "counters.KeeperCommitsFailed = {}" + kShortRules),
        world(rules) {
    const unsigned fault_pct = seed % 3 == 0 ? 8 : 45;
    for (int night = 0; night < 30; ++night) {
      for (unsigned changes = random() % 3; changes > 0; --changes) Change();
      if (Chance(15)) level_ *= Chance(50) ? 0.8 : 1.2;
      const std::string commit = Chance(12) ? world.steps[random() % world.steps.size()].commit.id : world.Tip();
      const bool fault = Chance(fault_pct);
      if (on_testbeds) ChooseRunner(night);
      world.Night(Measure(fault ? kMixFault : kMix), commit);
      if (on_testbeds && Chance(40)) ChooseRunner(night);
      if (on_testbeds && Chance(40)) world.Night(Measure(fault ? kMixFault : kMix), commit);
      if (Chance(60)) world.Night(Measure(fault ? "read-fault" : kReads), commit.substr(0, 9));
    }
  }

  bool Chance(unsigned percent) { return random() % 100 < percent; }

  std::mt19937 random;
  std::string rules;
  World world;

 private:
  Measurements Measure(std::string_view scenario) {
    const auto near = [&](double value) { return value * (0.98 + static_cast<double>(random() % 400) / 10'000); };
    Measurements values = {{"rps", near(level_), scenario},
                           {"peak_mem_gb", near(1e4 / level_), scenario},
                           {kDataSize, near(Chance(70) ? 100 : 120), scenario},
                           {kCommitsFailed, Chance(4) ? 3.0 : 0.0, scenario}};
    std::erase_if(values, [&](const Measured&) { return Chance(6); });
    return values;
  }

  // One testbed runs seldom, one stops early, and one starts late.
  void ChooseRunner(int night) {
    world.On(Chance(15) ? "arm" : Chance(25) && night < 12 ? "" : Chance(25) && night > 18 ? "riscv" : "x86");
    world.By(Chance(20) ? "" : Chance(70) ? "Fastchip" : "Slowchip");
  }

  void Change() {
    if (Chance(12)) return void(world.Push());
    const int pr = static_cast<int>(world.pulls.size()) + 1;
    if (Chance(80)) {
      world.Merge(pr);
    } else {
      const std::string side = World::Id(fmt::format("side {}", pr));
      const bool off_line = Chance(30);
      if (off_line) world.Push({}, {side});
      PullRequest pull = world.PullAt(pr, off_line ? side : Chance(50) ? world.Tip() : world.Push());
      pull.commit_count = 1 + random() % 3;
      world.Add(pull);
    }
    if (Chance(60)) {
      world.BranchRun(pr, Measure(kMix), -static_cast<int>(random() % 12),
                      Chance(15) ? World::Id(fmt::format("stale {}", pr)) : "");
    }
    if (Chance(20)) {
      world.Add(ResultsOf(Measure(kMix), {World::HeadOf(pr).substr(0, 8), world.now, "", fmt::format("topic-{}", pr)}));
    }
  }

  double level_ = 1000;
};

inline unsigned SeedCount() {
  const char* wanted = std::getenv("NIGHTJAR_SEEDS");
  return wanted == nullptr ? 4 : std::stoul(wanted);
}

}  // namespace nightjar
