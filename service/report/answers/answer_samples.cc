#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <set>
#include <tuple>

#include "analysis/compare/diff.h"
#include "analysis/compare/own_baseline.h"
#include "analysis/history/reduction.h"
#include "base/checkpoint.h"
#include "base/error.h"
#include "base/markdown.h"
#include "base/text.h"
#include "report/answers/json.h"
#include "report/answers/questions.h"
#include "report/answers/tsv.h"
#include "report/present/presenter.h"

namespace nightjar {
namespace {

struct SourcedSample : TracedSample {
  std::string_view role;  // "nightly", "pr-run", "head", "pool", "merge-base" or "left-out".
};

class SampleCollector {
 public:
  SampleCollector(const Snapshot& snapshot, const SeriesFilter& filter)
      : snapshot_(snapshot), wanted_(snapshot.catalog().Size()) {
    for (const SeriesId id : SelectSeries(snapshot, filter)) wanted_[id] = true;
  }

  void Add(std::string_view role, const std::vector<SharedRun>& runs, const std::function<bool(SeriesId)>& also = {}) {
    for (const TracedSample& traced : DistinctSamples(runs)) {
      if (!wanted_[traced.sample.series] || (also && !also(traced.sample.series))) continue;
      samples_.push_back({traced, role});
      Checkpoint(sizeof(SourcedSample));
    }
  }

  void AddOwnRun(const PlacedPull& pull, const PrRun& head) {
    Add("head", head.runs);
    using Runs = const std::vector<SharedRun>*;
    std::map<std::tuple<std::optional<Time>, std::string, Runs>, std::set<SeriesId>> members;
    OwnBaseline baseline(snapshot_, pull, head);
    for (const Sample& own : head.values) {
      if (!wanted_[own.series]) continue;
      Checkpoint();
      for (const Runs runs : baseline.RunsOf(own.series)) {
        members[{TimeOfPrRun(*runs->front()), runs->front()->commit, runs}].insert(own.series);
      }
    }
    for (const auto& member : members) {
      Add(Name(baseline.against()), *std::get<Runs>(member.first),
          [&](SeriesId id) { return member.second.contains(id); });
    }
  }

  std::vector<SourcedSample> Sorted() && {
    std::stable_sort(samples_.begin(), samples_.end(), [&](const auto& a, const auto& b) {
      return snapshot_.catalog().Before(a.sample.series, b.sample.series);
    });
    return std::move(samples_);
  }

 private:
  const Snapshot& snapshot_;
  std::vector<bool> wanted_;
  std::vector<SourcedSample> samples_;
};

std::vector<SourcedSample> WantedSamples(AnswerContext& context) {
  const Snapshot& snapshot = context.snapshot();
  const std::string commit = Lower(context.query.Text("commit"));
  const auto pr = context.query.Pull("pr");
  if (commit.empty() != pr.has_value()) throw InputError("give either commit or pr");
  SampleCollector collector(snapshot, context.query.Filter());
  if (pr) {
    const Assessment assessment = context.assessor.Assess(*pr, Detail::kSummary);
    if (assessment.isolated.own_run != nullptr) collector.AddOwnRun(*assessment.pull, *assessment.isolated.own_run);
    return std::move(collector).Sorted();
  }
  std::vector<SharedRun> left_out;
  std::copy_if(snapshot.timeline().Unplaced().begin(), snapshot.timeline().Unplaced().end(),
               std::back_inserter(left_out),
               [&](const SharedRun& run) { return IsCommitPrefix(commit) && SameCommit(run->commit, commit); });
  const std::vector<const PrRun*> pr_runs = snapshot.pr_runs().AtCommit(commit);
  const CommitLocation location = snapshot.line().Find(commit);
  if ((left_out.empty() && pr_runs.empty()) || (location.OnLine() && snapshot.timeline().Find(*location.place))) {
    collector.Add("nightly", NightlyAt(snapshot, context.PlaceOf("commit")).runs);
  }
  for (const PrRun* run : pr_runs) collector.Add(run->undated ? "left-out" : "pr-run", run->runs);
  collector.Add("left-out", left_out);
  return std::move(collector).Sorted();
}

std::string TimeOfRun(const Run& run) { return run.time ? FormatTime(*run.time) : ""; }

void WriteSamplesTsv(AnswerContext& context, const std::vector<SourcedSample>& samples, bool any_machine) {
  const Catalog& catalog = context.snapshot().catalog();
  const std::string header = "scenario backend metric value role commit run time branch pr";
  TsvWriter tsv(context.out, any_machine ? header + " machine" : header, catalog);
  for (const SourcedSample& one : samples) {
    tsv.SeriesName(catalog[one.sample.series]).Number(one.sample.value).Text(one.role).Text(one.run->commit);
    tsv.Text(NameOf(*one.run)).Text(TimeOfRun(*one.run)).Text(one.run->branch).Pull(one.run->pr);
    if (any_machine) tsv.Text(one.run->machine);
    tsv.EndLine();
  }
}

}  // namespace

Outcome AnswerSamples(AnswerContext& context) {
  const Snapshot& snapshot = context.snapshot();
  std::vector<SourcedSample> samples = WantedSamples(context);
  Outcome outcome{.last_page = KeepPage(context.query, samples)};
  const bool any_machine = std::ranges::any_of(samples, [](const auto& one) { return !one.run->machine.empty(); });
  if (context.format == Format::kJson) {
    ReportJson json(context.out, snapshot);
    json.BeginObject().Array("samples", samples, [&](const SourcedSample& one) {
      json.BeginObject();
      json.SeriesFields(one.sample.series);
      json.Field("value", one.sample.value)
          .Field("role", one.role)
          .Field("commit", one.run->commit)
          .Field("run", NameOf(*one.run));
      json.Field("time", IfKnown(TimeOfRun(*one.run)))
          .Field("branch", IfKnown(one.run->branch))
          .Field("pr", one.run->pr)
          .Field("machine", IfKnown(one.run->machine))
          .EndObject();
    });
    json.EndObject();
  } else if (context.format == Format::kTsv) {
    WriteSamplesTsv(context, samples, any_machine);
  } else {
    const Presenter show{snapshot, context.links};
    View view;
    show.SetList(view.Flag("any_machine", any_machine), "samples", samples, [&](const SourcedSample& one) {
      View item = show.OfSeries(one.sample.series);
      item.Set("value", fmt::format("{}", one.sample.value)).Set("role", std::string(one.role));
      item.Set("commit", context.links.Commit(one.run->commit)).Set("run", CodeCell(NameOf(*one.run)));
      item.Set("machine", one.run->machine.empty() ? "" : CodeCell(one.run->machine));
      return item;
    });
    context.out += context.templates.Render("samples.md", view);
  }
  return outcome;
}

}  // namespace nightjar
