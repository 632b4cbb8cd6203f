#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/assess/acknowledgements.h"
#include "analysis/assess/project.h"
#include "base/crypto.h"
#include "formats/rules/rules_reader.h"
#include "report/present/wording.h"
#include "support/checks.h"

namespace nightjar {

inline constexpr std::string_view kMix = "prod-mix-no-fault";
inline constexpr std::string_view kMixFault = "prod-mix-fault";
inline constexpr std::string_view kReads = "read-no-fault";
inline constexpr std::string_view kCommitsFailed = "KeeperCommitsFailed";
inline constexpr std::string_view kDataSize = "KeeperApproximateDataSize";

struct Measured {
  std::string_view metric;
  double value = 0;
  std::string_view scenario = kMix;
  std::string_view backend = "default";
};
using Measurements = std::vector<Measured>;

template <typename... Numbers>
std::vector<PrNumber> Prs(Numbers... numbers) {
  return {PrNumber(numbers)...};
}
template <typename... Numbers>
std::vector<Place> Places(Numbers... numbers) {
  return {Place(numbers)...};
}

inline Results ResultsOf(const Measurements& values, Run run) {
  Results results;
  for (const Measured& one : values) {
    run.samples.push_back({static_cast<uint32_t>(results.series.size()), one.value});
    results.series.push_back({std::string(one.scenario), std::string(one.backend), std::string(one.metric)});
  }
  results.runs.push_back(std::move(run));
  return results;
}

// `source` is the name of built-in rules, or the text of a rules file.
inline Rules RulesFrom(const std::string& source) {
  return IsBuiltInRules(source) ? ReadRules(source) : ReadRules("own.toml", [&](const std::string&) { return source; });
}

inline std::string Joined(const std::vector<std::string>& lines) { return fmt::format("{}", fmt::join(lines, "\n")); }
inline std::string NotesOf(const Row& row) { return fmt::format("{}", fmt::join(row.notes.Names(), " ")); }

// A simulated project that is fed as the service feeds one: a fact at a time, with the caches kept between.
// It starts on a Monday. A merge takes an hour, and a nightly ends the day.
class World {
 public:
  explicit World(const std::string& rules = "keeper")
      : project_(RulesFrom(rules), {"master"},
                 {[this](const std::string& a, const std::string& b) { return PathsBetween(a, b); },
                  [this](const std::string& head, const CommitLine& line) {
                    return merge_bases.contains(head) ? line.Find(merge_bases.at(head)).place : std::nullopt;
                  }}) {
    Push();
  }

  static std::string Id(std::string_view seed) { return Sha256(seed).substr(0, 40); }
  static std::string HeadOf(int pr) { return Id(fmt::format("head {}", pr)); }
  const std::string& Tip() const { return steps.back().commit.id; }
  Place PlaceOf(const std::string& commit) { return project_.history().line(0).Find(commit).place.value(); }
  const std::string& CommitAt(int place) const { return steps.at(place).commit.id; }

  // A commit outside any PR. With `merged_in`, a merge of those commits.
  std::string Push(std::vector<std::string> paths = {}, const std::vector<std::string>& merged_in = {},
                   const std::string& subject = "Direct push") {
    LineStep step{{Id(std::to_string(++commits_)), now, subject, "", !merged_in.empty()}};
    for (const std::string& id : merged_in) step.merged_in.push_back({id, now});
    paths_[step.commit.id] = std::move(paths);
    facts().Advance(0, {steps.empty(), {step}});
    steps.push_back(std::move(step));
    return Tip();
  }

  // A squash merge. Returns its commit.
  std::string Merge(int pr, const std::string& title = "A change", std::vector<std::string> paths = {}) {
    now += 3600;
    Add(PullAt(pr, Push(std::move(paths), {}, fmt::format("{} (#{})", title, pr)), title));
    return Tip();
  }

  // Merges PR `by`, which reverts the squashed PR `pr`. Returns its commit.
  std::string MergeRevert(int by, int pr) {
    const auto reverted = std::ranges::find(pulls, PrNumber(pr), &PullRequest::number);
    const std::string title = fmt::format("Revert \"{} (#{})\"", reverted->title, pr);
    return Merge(by, title, paths_[reverted->merge_commit]);
  }

  PullRequest PullAt(int pr, const std::string& commit, const std::string& title = "A change") const {
    return {PrNumber(pr), title, now, commit, "master", fmt::format("topic-{}", pr), HeadOf(pr)};
  }

  // A PR that is open, at `head` if that is given.
  void Open(int pr, const std::string& head = "") {
    PullRequest pull = PullAt(pr, "");
    pull.merged_at.reset();
    if (!head.empty()) pull.head_commit = head;
    Add(pull);
  }

  void ForcePushTo(const std::string& commit) {
    steps.resize(PlaceOf(commit).value() + 1);
    facts().Advance(0, {true, steps});
  }

  // Measures `commit`, or else the tip, which it returns.
  std::string Night(const Measurements& values, const std::string& commit = "") {
    now = (now / kSecondsPerDay + 1) * kSecondsPerDay + 3 * 3600;
    Add(ResultsOf(values,
                  {.commit = commit.empty() ? Tip() : commit, .time = now, .testbed = testbed, .machine = machine}));
    return Tip();
  }

  // A run of a PR's branch, `days` from half an hour ago, at its head unless `commit` is given.
  void BranchRun(int pr, const Measurements& values, int days = 0, const std::string& commit = "") {
    Add(ResultsOf(values, {.commit = commit.empty() ? HeadOf(pr) : commit,
                           .time = now + days * kSecondsPerDay - 1800,
                           .branch = fmt::format("topic-{}", pr),
                           .pr = PrNumber(pr),
                           .testbed = testbed,
                           .machine = machine}));
  }

  // Runs of three PRs that are never merged.
  void Pool(const Measurements& values) {
    for (const int pr : {901, 902, 903}) BranchRun(pr, values);
  }

  World& On(std::string name) {
    testbed = std::move(name);
    return *this;
  }
  World& By(std::string name) {
    machine = std::move(name);
    return *this;
  }

  // A nightly, PR 1, and another nightly.
  Assessment Step(const Measurements& before, const Measurements& after) {
    Night(before);
    Merge(1);
    Night(after);
    return Of(1);
  }

  // A nightly for each value of rps. PR N lands before the one at index N.
  void Nights(const std::vector<double>& rps) {
    for (size_t i = 0; i < rps.size(); ++i) {
      if (i > 0) Merge(static_cast<int>(i));
      Night({{"rps", rps[i]}});
    }
  }

  void Add(const PullRequest& pull) { facts().AddPull(pulls.emplace_back(pull)); }
  void Add(const Results& results) { facts().AddResults(uploads.emplace_back(results)); }
  void Acknowledge(int pr, const std::string& who = "dev", const std::string& why = "intended") {
    const Acknowledgement made = MakeAcknowledgement(snapshot(), Of(pr), who, why, now);
    facts().Acknowledge(made);
  }

  History& facts() {
    published_ = false;
    return project_.history();
  }
  // Every snapshot is kept, so that what a test holds of an earlier one stays valid.
  Assessor& assessor() {
    if (!std::exchange(published_, true)) {
      const Project::Revision revision = project_.Publish().front();
      assessors_.emplace_back(revision.view);
      changed_from = revision.changed_from;
    }
    return assessors_.back();
  }
  const Snapshot& snapshot() { return assessor().snapshot(); }

  Assessment Of(int pr, Detail detail = Detail::kFull) { return assessor().Assess(PrNumber(pr), detail); }
  std::string CaveatsOf(int pr) { return Joined(DescribeCaveats(snapshot(), Of(pr))); }
  std::vector<std::string> Warnings() { return DescribeDataWarnings(snapshot()); }
  std::string VerdictOf(int pr) { return std::string(Name(Of(pr).verdict)); }

  // Of the current testbed. Throws if there is none.
  Row Find(const std::vector<Row>& rows, std::string_view metric = "rps", std::string_view scenario = kMix,
           std::string_view backend = "default") {
    const auto id = snapshot().catalog().Find(scenario, backend, metric, testbed);
    const auto found = std::find_if(rows.begin(), rows.end(), [&](const Row& row) { return row.series == id; });
    if (found == rows.end()) throw std::runtime_error(fmt::format("no row for {} {}", scenario, metric));
    return *found;
  }
  Row RowOf(int pr, std::string_view metric = "rps", std::string_view scenario = kMix) {
    return Find(Of(pr).adjacent->rows, metric, scenario);
  }
  Row OwnRowOf(int pr, std::string_view metric = "rps") { return Find(Of(pr).isolated.rows, metric); }

  Time now = 1'777'881'600;  // 2026-05-04T08:00:00Z

  // Of the runs from here on.
  std::string testbed;
  std::string machine;

  std::map<std::string, std::string> merge_bases;  // By head, as git would know them.
  std::optional<Place> changed_from;               // In the last snapshot.

  // Every fact so far, for a test to replay.
  std::vector<LineStep> steps;
  std::vector<PullRequest> pulls;
  std::vector<Results> uploads;

 private:
  PathList PathsBetween(const std::string& from, const std::string& to) {
    if (from.empty()) return nullptr;
    std::vector<std::string> changed;
    for (int place = PlaceOf(from).value() + 1; place <= PlaceOf(to).value(); ++place) {
      for (const std::string& path : paths_[CommitAt(place)]) changed.push_back(path);
    }
    return std::make_shared<const std::vector<std::string>>(std::move(changed));
  }

  int commits_ = 0;
  std::map<std::string, std::vector<std::string>> paths_;
  Project project_;
  bool published_ = false;
  std::deque<Assessor> assessors_;
};

}  // namespace nightjar
