#include "analysis/judge/row.h"

#include <array>

namespace nightjar {

std::vector<std::string_view> Notes::Names() const {
  static constexpr std::array kNames = {"missing",
                                        "new",
                                        "cross-kind",
                                        "stale-head",
                                        "small-pool",
                                        "few-nightlies",
                                        "not-corroborated",
                                        "unchecked",
                                        "confound",
                                        "harness-changed",
                                        "synchronised-step",
                                        "suspect",
                                        "short-history",
                                        "machine-slow",
                                        "rebound",
                                        "familiar",
                                        "muted",
                                        "below-min-change",
                                        "borrowed-noise",
                                        "new-machine",
                                        "pre-rose-too",
                                        "timer-tick",
                                        "within-noise",
                                        "uncertain-night",
                                        "accepted",
                                        "not-in-nightlies",
                                        "no-baseline",
                                        "common-in-suite",
                                        "base-moved"};
  std::vector<std::string_view> names;
  for (size_t i = 0; bits_ >> i != 0; ++i) {
    if (Has(static_cast<Note>(i))) names.emplace_back(kNames[i]);
  }
  return names;
}

}  // namespace nightjar
