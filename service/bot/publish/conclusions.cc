#include "bot/publish/conclusions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iterator>
#include <set>

#include "report/present/wording.h"

namespace nightjar {
namespace {

// Appends its parts to one text.
class ConclusionWriter {
 public:
  explicit ConclusionWriter(const Snapshot& snapshot) : snapshot_(snapshot) {}

  template <typename... Parts>
  void Add(const Parts&... parts) {
    (AddOne(parts), ...);
    text_ += '\n';
  }

  std::string Label(SeriesId id) const { return SeriesLabel(snapshot_.catalog()[id]); }

  // With `doubts`, also what later nightlies make of them.
  void AddRows(const std::vector<Row>& rows, bool doubts) {
    for (const Row& row : rows) {
      // A row with no pre is held against a pool, which moves with every other PR's run.
      Add(Label(row.series), Name(row.status), row.pre_place, row.post_place, row.pre_place ? row.pre : std::nullopt,
          row.post);
      if (doubts) Add(row.confirmation, row.wait.value_or(Wait()).nightlies, row.notes.Names());
    }
  }

  void AddStanding(const Regression& regression) {
    Add(regression.id, Name(regression.state), regression.named, regression.named_by);
    AddEnd(regression);
  }

  void AddEnd(const Regression& regression) {
    Add(regression.decision, regression.acknowledgement);
    if (const auto& recovery = regression.recovery) {
      Add(recovery->post, recovery->fixed_by, recovery->other_commits, recovery->revert);
    }
  }

  void AddEnd(const FailureEpisode& episode) { Add(episode.ended_at, episode.revert, episode.ended_with); }

  std::string Text() && { return std::move(text_); }

 private:
  template <typename T>
  void AddOne(const T& value) {
    if constexpr (std::is_enum_v<T>) {
      AddOne(Name(value));
    } else {
      fmt::format_to(std::back_inserter(text_), "{};", value);
    }
  }
  template <typename T>
  void AddOne(const std::optional<T>& value) {
    value ? AddOne(*value) : AddOne('-');
  }
  template <typename T>
  void AddOne(const std::vector<T>& values) {
    AddOne(values.size());
    for (const T& value : values) AddOne(value);
  }
  // A decision or an acknowledgement.
  template <typename T>
  void AddOne(const T* word) {
    word != nullptr ? Add(word->who, word->why, word->at) : AddOne('-');
  }
  void AddOne(Place place) { AddOne(snapshot_.CommitAt(place)); }
  void AddOne(const Revert& revert) { Add(revert.place, revert.by); }
  void AddOne(const Landed& landed) { Add(landed.pulls, landed.other_commits); }

  const Snapshot& snapshot_;
  std::string text_;
};

std::string DescribeFirm(const ReportContext& context, const Assessment& assessment) {
  const Adjacent& adjacent = *assessment.adjacent;
  ConclusionWriter writer(context.snapshot());
  writer.Add(assessment.alarm, context.alarm_withdrawn, assessment.acknowledgement, assessment.revert);
  if (!assessment.pull->Merged()) {
    const Isolated& own = assessment.isolated;
    writer.Add(std::string_view("open"), own.own_run == nullptr ? "" : own.own_run->commit,
               own.stale ? assessment.pull->head_commit : "");
  }
  // A regression's bystanders need not hear what each later nightly makes of it.
  writer.AddRows(adjacent.flagged, assessment.alarm || adjacent.worst != Status::kRegression);
  for (const Row& row : adjacent.rows) {
    if (row.improved) writer.Add(writer.Label(row.series));
  }
  for (const Failure& failure : assessment.failures) {
    writer.Add(writer.Label(failure.series), failure.commit, failure.value, failure.preexisting, failure.zero_at);
  }
  if (assessment.zero_again != nullptr) writer.AddEnd(*assessment.zero_again);
  for (const auto& episode : assessment.episodes) {
    writer.Add(context.issue_of_failure ? context.issue_of_failure(*episode) : std::nullopt);
  }
  for (const auto& regression : assessment.regressions) {
    writer.Add(regression->id, regression->state, context.issue_of ? context.issue_of(*regression) : std::nullopt);
    writer.AddEnd(*regression);
  }
  for (const auto& fixed : context.assessor.FixesOf(*assessment.pull)) writer.AddStanding(*fixed);
  return std::move(writer).Text();
}

// Among many rows, one or another crosses an edge with each run that joins the pool. So the run itself stands for its
// flagged rows, and only those that are regressions are listed.
void AddOwnLead(const Assessment& assessment, ConclusionWriter& writer) {
  if (assessment.own_lead.empty()) return;
  // Sets, since their order depends on arrival and on the pool.
  std::set<std::string> runs, regressed;
  for (const SharedRun& run : assessment.isolated.own_run->runs) runs.insert(run->digest);
  for (const Row& row : assessment.own_lead) {
    if (row.status == Status::kRegression) regressed.insert(writer.Label(row.series));
  }
  writer.Add(runs, regressed);
}

std::string DescribePooled(const ReportContext& context, const Assessment& assessment) {
  // A regression's bystanders can be many, and need not hear of each turn that the search takes.
  const bool bystander = assessment.verdict == Verdict::kRegression && !assessment.alarm;
  ConclusionWriter writer(context.snapshot());
  writer.Add(assessment.verdict, assessment.next_step, assessment.blame, assessment.cleared,
             assessment.sharers.Listed());
  if (assessment.verdict < Verdict::kWatch) writer.Add(assessment.final, assessment.adjacent->missing);
  AddOwnLead(assessment, writer);
  for (const auto& regression : assessment.regressions) {
    writer.Add(regression->named, regression->named_by);
    if (const ClearedPull* own = regression->FindCleared(assessment.pull->number)) writer.Add(own->why, own->decision);
    if (!bystander) writer.Add(regression->suspects, regression->suspect_commits);
  }
  if (!bystander) writer.Add(DescribeConclusion(context.snapshot(), context.assessor.ProbeFor(assessment)));
  return std::move(writer).Text();
}

}  // namespace

PullConclusion DescribeConclusion(const ReportContext& context, const Assessment& assessment) {
  return {DescribeFirm(context, assessment), DescribePooled(context, assessment)};
}

std::string DescribeConclusion(const Snapshot& snapshot, const Regression& regression) {
  ConclusionWriter writer(snapshot);
  writer.AddStanding(regression);
  writer.Add(regression.aliases, regression.pre, regression.post, regression.owners, regression.all_rows.size());
  writer.Add(regression.suspects, regression.suspect_commits, regression.alarms);
  for (const ClearedPull& cleared : regression.cleared) writer.Add(cleared.pr, cleared.why, cleared.decision);
  writer.AddRows(regression.rows, regression.state == TriageState::kOpen);
  return std::move(writer).Text();
}

std::string DescribeConclusion(const Snapshot& snapshot, const FailureEpisode& episode) {
  ConclusionWriter writer(snapshot);
  writer.Add(episode.pre, episode.post, episode.landed, episode.owners);
  writer.AddEnd(episode);
  for (const FailingCounter& counter : episode.counters) {
    writer.Add(writer.Label(counter.series), counter.value, counter.again_at, counter.zero_at);
  }
  return std::move(writer).Text();
}

std::string DescribeConclusion(const Snapshot& snapshot, const std::optional<NextProbe>& probe) {
  return probe ? fmt::format("{} {}", snapshot.CommitAt(probe->place), probe->runs_so_far) : "";
}

}  // namespace nightjar
