#include "analysis/assess/assessment.h"

#include <algorithm>
#include <array>
#include <map>

#include "analysis/assess/acknowledgements.h"
#include "analysis/assess/alarm.h"
#include "analysis/assess/next_step.h"
#include "analysis/judge/bands.h"

namespace nightjar {
namespace {

Verdict VerdictOf(const Snapshot& snapshot, const Assessment& assessment) {
  const Adjacent& adjacent = *assessment.adjacent;
  const PlacedPull& pull = *assessment.pull;
  if (!assessment.failures.empty()) return Verdict::kFailure;
  if (pull.Merged() && !pull.Mapped()) {
    return snapshot.IsUnfetched(pull.number) ? Verdict::kPending : Verdict::kUnmapped;
  }
  const Status worst = std::max(adjacent.worst, assessment.isolated.worst);
  if (IsFlagged(worst)) return worst == Status::kRegression ? Verdict::kRegression : Verdict::kWatch;
  if (!pull.Merged() && worst == Status::kClean) return Verdict::kClean;
  if (!adjacent.Contained()) return Verdict::kPending;
  if (adjacent.missing > 0) return Verdict::kIncomplete;
  if (adjacent.judged == 0) return adjacent.awaited_kinds.empty() ? Verdict::kIncomplete : Verdict::kPending;
  return Verdict::kClean;
}

Attribution AttributionOf(const Assessment& assessment) {
  const Adjacent& adjacent = *assessment.adjacent;
  if (adjacent.flagged.empty()) return Attribution::kLikely;
  if (adjacent.landed_in_leading.Changes() == 1) return Attribution::kSole;
  const std::vector<Status>& own = assessment.own_on_flagged;
  if (std::ranges::any_of(own, IsFlagged)) return Attribution::kLikely;
  return std::ranges::count(own, Status::kClean) == std::ssize(own) ? Attribution::kUnlikely : Attribution::kJoint;
}

// False if the nightlies flag nothing.
template <typename Predicate>
bool EveryFlaggedRow(const Assessment& assessment, Predicate is) {
  return !assessment.adjacent->flagged.empty() && std::ranges::all_of(assessment.adjacent->flagged, is);
}

// A regression is followed until it ends. Of a watch, only the judge's own word is known.
bool NightliesRecovered(const Assessment& assessment) {
  if (assessment.adjacent->worst != Status::kRegression) {
    return EveryFlaggedRow(assessment, [](const Row& row) { return row.confirmation == Confirmation::kRecovered; });
  }
  return std::ranges::all_of(assessment.regressions,
                             [](const auto& one) { return one->own_run || one->state == TriageState::kRecovered; });
}

OwnRunLeads WhyOwnRunLeads(const Snapshot& snapshot, const Assessment& assessment) {
  const std::vector<Row>& flagged = assessment.adjacent->flagged;
  const auto clean_in_nightlies = [&](const Row& row) {
    return assessment.pull->Mapped() && NightliesJudge(snapshot, row.series, assessment.pull->place()) &&
           std::ranges::find(flagged, row.series, &Row::series) == flagged.end();
  };
  if (std::ranges::all_of(assessment.own_lead, clean_in_nightlies)) return OwnRunLeads::kNightliesClean;
  if (flagged.empty()) return OwnRunLeads::kNightliesSilent;
  return assessment.own_regression_open ? OwnRunLeads::kSeriesUnjudged : OwnRunLeads::kNightliesShowLess;
}

// The own run leads if it is the worse news, or the only news that is the author's.
void ChooseLead(const Snapshot& snapshot, Assessment& assessment) {
  if (!IsFlagged(assessment.isolated.worst)) return;
  std::vector<Row> open = OpenOwnRegressions(snapshot, *assessment.pull, assessment.isolated);
  assessment.own_regression_open = !open.empty();
  const bool attributed =
      assessment.attribution == Attribution::kSole || assessment.attribution == Attribution::kLikely;
  if (assessment.isolated.worst > assessment.adjacent->worst) {
    assessment.own_lead = assessment.isolated.flagged;
  } else if (!attributed || NightliesRecovered(assessment)) {
    assessment.own_lead = std::move(open);
  }
  if (!assessment.own_lead.empty()) assessment.own_run_leads = WhyOwnRunLeads(snapshot, assessment);
}

void BlameFailure(Assessment& assessment) {
  const auto any = [&](const auto& is) { return std::ranges::any_of(assessment.failures, is); };
  if (any([](const Failure& failure) { return failure.in_own_run && failure.IsNew(); })) {
    assessment.blame = Blame::kOwnRun;
  } else if (any(&Failure::IsNew)) {
    assessment.sharers = Others(assessment.adjacent->landed_with_failures, assessment.pull->number);
    assessment.blame = assessment.sharers.Changes() == 0 ? Blame::kSole : Blame::kJoint;
  } else {
    const bool preexisting = std::ranges::all_of(assessment.failures, &Failure::preexisting);
    assessment.blame = preexisting ? Blame::kEarlierChange : Blame::kLaterChange;
  }
}

const FailureEpisode* FindZeroAgain(const Assessment& assessment) {
  // Later nightlies do not speak for a counter that only the PR's own run failed.
  const std::vector<Failure>& nightly = assessment.adjacent->failures;
  for (const Failure& own : assessment.isolated.failures) {
    if (std::ranges::count(nightly, own.series, &Failure::series) == 0) return nullptr;
  }
  const FailureEpisode* last = nullptr;
  for (const auto& episode : assessment.episodes) {
    if (!episode->ended_at) return nullptr;
    if (last == nullptr || episode->ended_at > last->ended_at) last = episode.get();
  }
  return last;
}

Blame BlameOfNightlies(const Assessment& assessment) {
  if (EveryFlaggedRow(assessment, [](const Row& row) { return row.notes.Has(Note::kConfound); })) {
    return Blame::kHarness;
  }
  if (NightliesRecovered(assessment)) return Blame::kRecovered;
  const auto on_runner = [](const Row& row) {
    return row.status == Status::kWatch && (row.notes.Has(Note::kNewMachine) || row.notes.Has(Note::kPreRoseToo));
  };
  if (EveryFlaggedRow(assessment, on_runner)) return Blame::kRunner;
  if (assessment.attribution == Attribution::kSole) return Blame::kSole;
  if (assessment.attribution == Attribution::kLikely) return Blame::kLikely;
  // A clean run of its own does not clear a PR where those of all the others are clean too.
  const Regression* leading = assessment.LeadingRegression();
  const bool suspect = leading != nullptr && leading->Suspects(assessment.pull->number);
  return assessment.attribution == Attribution::kUnlikely && !suspect ? Blame::kUnlikely : Blame::kJoint;
}

void BlameChange(Assessment& assessment) {
  const auto slow = [](const Row& row) { return row.notes.Has(Note::kMachineSlow); };
  assessment.machine_slow =
      assessment.verdict == Verdict::kWatch && std::ranges::any_of(assessment.adjacent->flagged, slow);
  // A finding of the PR's own run is shared with nobody.
  if (!assessment.own_lead.empty()) {
    assessment.blame = Blame::kOwnRun;
    return;
  }
  assessment.blame = BlameOfNightlies(assessment);
  assessment.sharers = Others(assessment.adjacent->landed_in_leading, assessment.pull->number);
  assessment.harness_suspected =
      EveryFlaggedRow(assessment, [](const Row& row) { return row.notes.Has(Note::kHarnessChanged); });
  assessment.unconfirmed = EveryFlaggedRow(
      assessment, [](const Row& row) { return row.confirmation == Confirmation::kUnconfirmed && !row.wait; });
}

// A run that is a regression by itself stays one where the nightlies only have a watch so far.
std::vector<Status> OwnOnFlagged(const Snapshot& snapshot, const Assessment& assessment) {
  const std::vector<Row>& flagged = assessment.adjacent->flagged;
  std::vector<Status> statuses = OwnRunStatuses(snapshot, *assessment.pull, flagged);
  std::map<SeriesId, Status> own;
  for (const Row& row : assessment.isolated.flagged) own[row.series] = row.status;
  for (size_t i = 0; i < flagged.size(); ++i) {
    if (const auto found = own.find(flagged[i].series); found != own.end()) statuses[i] = found->second;
  }
  return statuses;
}

std::vector<Caveat> OwnCaveats(const Assessment& assessment) {
  const PlacedPull& pull = *assessment.pull;
  std::vector<Caveat> caveats;
  if (assessment.verdict == Verdict::kUnmapped) {
    caveats.emplace_back(
        MergeCommitNotFound{pull.merge_commit, pull.location.state == CommitLocation::State::kAmbiguous});
  }
  if (assessment.isolated.stale) {
    caveats.emplace_back(StaleOwnRun{assessment.isolated.own_run->commit, pull.head_commit});
  }
  if (assessment.isolated.baseline_guessed && !assessment.isolated.stale) {
    caveats.emplace_back(MergeBaseUnknown{assessment.isolated.own_run->commit});
  }
  if (!assessment.isolated.base_moved.empty()) {
    caveats.emplace_back(SeriesCaveat{SeriesCaveat::Kind::kBaseMoved, assessment.isolated.base_moved});
  }
  if (const PrRun* own = assessment.isolated.own_run; own != nullptr && !own->rival_machines.empty()) {
    caveats.emplace_back(MixedMachines{own->commit, {own->rival_machines.begin(), own->rival_machines.end()}});
  }
  return caveats;
}

}  // namespace

std::string_view Name(Blame blame) {
  static constexpr std::array kNames = {"sole",    "likely", "own-run",   "joint",          "unlikely",
                                        "harness", "runner", "recovered", "earlier-change", "later-change"};
  return kNames.at(static_cast<size_t>(blame));
}

Verdict Assessment::Outstanding() const {
  const auto is_open = [](const auto& one) { return one->state == TriageState::kOpen; };
  const auto is_accepted = [](const auto& one) { return one->decision != nullptr; };
  const bool accepted = verdict == Verdict::kRegression && !alarm && std::ranges::any_of(regressions, is_accepted) &&
                        std::ranges::none_of(regressions, is_open);
  if (acknowledgement == nullptr && !accepted) return verdict;
  return final || verdict == Verdict::kUnmapped ? Verdict::kClean : Verdict::kPending;
}

void Conclude(const Snapshot& snapshot, const GapReader& read_gap, Assessment& assessment) {
  const Adjacent* adjacent = assessment.adjacent.get();
  assessment.own_on_flagged = OwnOnFlagged(snapshot, assessment);
  assessment.failures = adjacent->failures;
  assessment.co_merged = Others(adjacent->landed, assessment.pull->number);
  std::ranges::copy(assessment.isolated.failures, std::back_inserter(assessment.failures));

  assessment.verdict = VerdictOf(snapshot, assessment);
  assessment.final = adjacent->Contained() && adjacent->awaited_kinds.empty() && !adjacent->wait;
  const bool changed = assessment.verdict == Verdict::kWatch || assessment.verdict == Verdict::kRegression;
  if (changed) assessment.attribution = AttributionOf(assessment);
  ChooseLead(snapshot, assessment);
  assessment.acknowledgement = StandingAcknowledgement(snapshot, assessment);
  DecideAlarm(snapshot, read_gap, assessment);
  if (changed) BlameChange(assessment);
  if (assessment.verdict == Verdict::kFailure) BlameFailure(assessment);
  assessment.zero_again = FindZeroAgain(assessment);
  assessment.next_step = ChooseNextStep(assessment);
  assessment.own_caveats = OwnCaveats(assessment);
}

}  // namespace nightjar
