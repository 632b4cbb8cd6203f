#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/judge/levelled_series.h"
#include "analysis/judge/looks.h"

namespace nightjar {

// The indexes of a sample that stands for a suite of `count` series.
std::vector<size_t> SampleOfSuite(size_t count);

// What the series that ran together did in common, around one nightly. The suite's level at a nightly is the median,
// over a sample of its series, of the cost above their own recent level. It stands for the machine, named or not.
class SuiteLevel {
 public:
  // `steps` all end at one nightly.
  SuiteLevel(std::span<const SeriesStep> steps, const LearnedRules& rules);

  // False for a suite that is too small to say anything.
  bool Known() const { return !levels_.costs.empty(); }
  // The most that its level, from post on, lies from where it had lately been.
  double LargestMove() const;
  // From pre to post.
  double RiseAtPost() const;
  // Its own step, as seen through that nightly. All zero if it has hardly moved.
  Look LookThrough(Place place, bool mirrored) const;
  // How often before post it came back from half of such a rise, or more.
  int ReturnsFrom(double rise, bool mirrored) const;

  // The series' costs, less the suite's level on machines that the series has not met.
  CostHistory Gross(const LevelledSeries& series) const;
  // The same, and on other nights less the series' own share of that level.
  CostHistory Net(const LevelledSeries& series) const;

  // The noise that the suite lends to a series with a short history. Empty if it has none to lend.
  std::optional<double> NoiseToLend(bool net) const { return net ? lent_net_ : lent_gross_; }

 private:
  void FindLevels(std::span<const LevelledSeries> voters, Place post);
  void FindNoiseToLend(std::span<const LevelledSeries> voters);
  std::vector<double> During(const CostHistory& history) const;

  const LearnedRules& rules_;
  CostHistory levels_;
  double lowest_ = 0;  // Of the levels before post.
  double highest_ = 0;
  std::vector<Look> rises_;
  std::vector<Look> falls_;
  std::optional<double> lent_net_;
  std::optional<double> lent_gross_;
};

// The standard deviation of an ordinary night, from all the nights at hand and without the step at post. It is for a
// history that is too short by itself. Empty if there are no other nights.
std::optional<double> NoiseBesideStep(const CostHistory& history, const LearnedRules& rules);

}  // namespace nightjar
