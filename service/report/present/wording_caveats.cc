#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/json_writer.h"
#include "base/markdown.h"
#include "base/text.h"
#include "report/present/wording.h"

namespace nightjar {
namespace {

std::string DescribeIdentity(const BoundIdentity& bound, const Catalog& catalog) {
  std::vector<std::string_view> names;
  for (const SeriesId id : bound.series) names.emplace_back(catalog[id].metric);
  if (bound.identity->equals.empty()) return fmt::format("{}", fmt::join(names, " <= "));
  return fmt::format("{} = {}", fmt::join(names.begin(), names.end() - 1, " x "), names.back());
}

// A JSON string or list of strings is a TOML one too.
template <typename Value>
std::string AsToml(const Value& value) {
  std::string text;
  JsonWriter(text).Value(value);
  // No name may spell a comment's marker, and TOML forbids a raw DEL.
  std::string safe;
  for (const char c : text) safe += c == '<' ? "\\u003c" : c == 0x7F ? "\\u007f" : std::string(1, c);
  return safe;
}

// A visitor with one sentence for each type of caveat.
struct CaveatWriter {
  const Snapshot& snapshot;

  std::string operator()(const SeriesCaveat& caveat) const {
    using Kind = SeriesCaveat::Kind;
    const std::string list = ListOfSeries(snapshot.catalog(), caveat.series);
    const auto witness = [&] { return Code(snapshot.catalog()[caveat.series.front()].rule->witness); };
    switch (caveat.kind) {
      case Kind::kMissing:
        return "Reported before, but missing after: " + list + ".";
      case Kind::kNotCorroborated:
        return fmt::format("{} moved, but {} did not move with it. That is no change in the product, good or bad.",
                           list, witness());
      case Kind::kUnchecked:
        return fmt::format("{} could not be checked against {}, which was not reported on both sides.", list,
                           witness());
      case Kind::kBorrowedNoise:
        return "Too little history to know the noise of " + list + ", so the rest of the suite lent its own.";
      case Kind::kPreRoseToo:
        return "The earlier commit was about as bad when it was measured again, so the code is probably not the "
               "cause: " +
               list + ".";
      case Kind::kUncertainNight:
        return "Noise or a change of runner blurs when the step began, so a nearby nightly may have brought it: " +
               list + ".";
      case Kind::kTimerTick:
        return "Moved by one tick of the timer, which may be rounding: " + list + ".";
      case Kind::kWithinNoise:
        return "The ends of the range differ by no more than noise and machines explain: " + list + ".";
      case Kind::kShortHistory:
        return "Too little history to know the noise of " + list + ", so fixed bands decided.";
      case Kind::kMachineSlow:
        return "Most of the suite moved that night, as on a slow machine, and so did " + list + ".";
      case Kind::kFamiliar:
        return "Far beyond its usual noise, but as bad on earlier nights: " + list + ".";
      case Kind::kRebound:
        return "The baseline was an odd night for " + list + "; the value after is the usual one.";
      case Kind::kBaseMoved:
        return fmt::format(
            "The nightlies of {} got worse in {} without this PR. That much of the branch run's change is not held "
            "against it.",
            Code(snapshot.branch()), list);
      case Kind::kRecovered:
        return "Worse at first, then recovered: " + list + ".";
      case Kind::kMuted:
        return "Muted, and so not judged, but worse than its band allows: " + list + ".";
      case Kind::kFailedInBaseline:
        return "A failure counter was non-zero in the baseline, which did not contain this PR: " + list + ".";
      case Kind::kTooFewNightlies:
        break;
    }
    return fmt::format("{} not compared from end to end, which takes {} nightlies of a series within the range.",
                       Counted(caveat.series.size(), "series is", "series are"), 2 * snapshot.rules().range_median_of);
  }

  std::string operator()(const KnownConfound& known) const {
    const Confound& confound = *known.confound;
    return fmt::format(
        "{} is a known change to the benchmark harness{}. The rows that it moves count as watch at most, and never as "
        "a gain.",
        Code(confound.pr ? fmt::format("#{}", *confound.pr) : std::string(ShortCommit(confound.commit))),
        confound.reason.empty() ? "" : " (" + Code(confound.reason) + ")");
  }

  std::string operator()(const SuspectedConfound& suspected) const {
    return fmt::format("The benchmark harness changed at {} ({}), so the move in {} may not be the product's.",
                       CommitAt(suspected.place), ListOfNames(suspected.harness_files), ListOfNames(suspected.metrics));
  }

  std::string operator()(const SynchronisedSteps& steps) const {
    return fmt::format("{}{} stepped the same way in {}{} at once, which a change of harness or machine can also do.",
                       ListOfNames({steps.metrics.begin(), steps.metrics.end()}),
                       steps.metrics.size() > 1 ? " each" : "", Counted(*steps.scenario_counts.begin(), "scenario"),
                       steps.scenario_counts.size() > 1 ? " or more" : "");
  }

  std::string operator()(const SuspectData& suspect) const {
    constexpr size_t kMostIdentities = 3;
    constexpr size_t kMostImproved = 2;
    const Catalog& catalog = snapshot.catalog();
    std::set<std::string> broken;
    for (const auto& [identity, place] : suspect.broken_identities) {
      broken.insert(fmt::format("{} breaks {} at {}", Code(ScenarioLabel(catalog[identity.series.front()])),
                                Code(DescribeIdentity(identity, catalog)), CommitAt(place)));
    }
    std::set<std::string> improved;
    for (const SeriesId id : suspect.beyond_belief) improved.insert(SeriesLabel(catalog[id]));
    std::vector<std::string> clauses(broken.begin(),
                                     std::next(broken.begin(), std::min(broken.size(), kMostIdentities)));
    if (clauses.size() < broken.size()) clauses.push_back(fmt::format("and so on, {} in all", broken.size()));
    if (!improved.empty()) {
      clauses.push_back(fmt::format("{} improved {}-fold or more",
                                    ListOfNames({improved.begin(), improved.end()}, kMostImproved),
                                    snapshot.rules().unbelievable_factor));
    }
    return fmt::format("Suspect data, which earns no credit: {}.", fmt::join(clauses, "; "));
  }

  std::string operator()(const UnjudgedKind& unjudged) const {
    std::string nightly = Code(snapshot.rules().kinds[unjudged.kind].name) + " nightly";
    if (snapshot.catalog().HasTestbeds()) {
      nightly += " on " + (unjudged.testbed.empty() ? "the default testbed" : Code(unjudged.testbed));
    }
    if (unjudged.reason == UnjudgedKind::Reason::kAwaited) {
      return fmt::format("No {} contains this PR yet, so those scenarios are still to be judged.", nightly);
    }
    return fmt::format("No {} ran {} this PR, so those scenarios are not judged.", nightly,
                       unjudged.reason == UnjudgedKind::Reason::kNoneBefore ? "before" : "after");
  }

  std::string operator()(const MergeCommitNotFound& sought) const {
    if (sought.commit.empty()) {
      return "No merge commit is known for this PR. A maintainer can give its `mergeCommit` in the list of PRs.";
    }
    if (sought.ambiguous) {
      return fmt::format("The prefix {} fits several commits; a maintainer can give more digits.", Code(sought.commit));
    }
    return fmt::format(
        "The merge commit {} is not on {}. Either Nightjar's clone has yet to fetch it, or it was force-pushed away.",
        Code(ShortCommit(sought.commit)), Code(snapshot.branch()));
  }

  std::string operator()(const StaleOwnRun& stale) const {
    return fmt::format("The branch was last measured at {}, not at its head {}, so that run is not judged.",
                       Code(ShortCommit(stale.measured_commit)), Code(ShortCommit(stale.head_commit)));
  }

  std::string operator()(const MergeBaseUnknown& unknown) const {
    return fmt::format(
        "The clone lacks {}, so its merge base is unknown. The branch run is held against the last nightly before it, "
        "which may have changes that the branch lacks.",
        Code(ShortCommit(unknown.head_commit)));
  }

  std::string operator()(const EndOnSideBranch& end) const {
    return fmt::format(
        "{} is on a side branch, and stands for {}, the last commit of {} that it contains. What only the side branch "
        "has is not judged.",
        Code(end.label), CommitAt(end.place), Code(snapshot.branch()));
  }

  std::string operator()(const NotMeasuredThatDay& day) const {
    return fmt::format("The series was not measured on {}; this is its next nightly, of {}.", FormatDate(day.asked),
                       FormatDate(day.next));
  }

  std::string operator()(const MachineChange& change) const {
    return fmt::format("{}: the earlier nightly ran on {}, and the later on {}.",
                       change.is_new ? "A new runner" : "The runners differ", Code(change.pre), Code(change.post));
  }

  std::string operator()(const MixedMachines& mixed) const {
    return fmt::format(
        "Several machines measured {}: {}. Each series takes its value from the one that ran it first. If they are "
        "meant to differ, a maintainer can give each a `testbed`.",
        Code(ShortCommit(mixed.commit)), ListOfNames(mixed.machines));
  }

  std::string operator()(const NoSharedTestbed& /*unused*/) const {
    return "No testbed measured both commits, so nothing is compared.";
  }

  std::string operator()(const LikelyRenames& renames) const {
    constexpr size_t kMostEntries = 3;
    constexpr size_t kMostBytes = 600;
    std::vector<std::string> lines;
    for (const auto& [from, to] : renames.entries) {
      if (lines.size() == kMostEntries) break;
      lines.push_back(Code(fmt::format("{} = {}", AsToml(from), AsToml(to)), kMostBytes));
    }
    const size_t left_out = renames.entries.size() - lines.size();
    return fmt::format(
        "If what is missing was renamed, a maintainer can keep its history with this under `[renames]` in the rules: "
        "{}{}.",
        fmt::join(lines, ", "), left_out == 0 ? "" : ", and the like for the others");
  }

  std::string operator()(const WarningRises& rises) const { return DescribeMoves(snapshot, rises); }
  std::string operator()(const ReturnedWorse& returned) const { return DescribeMoves(snapshot, returned); }
  std::string operator()(const UnevenSamples& uneven) const { return DescribeMoves(snapshot, uneven); }

  std::string CommitAt(Place place) const { return Code(ShortCommit(snapshot.CommitAt(place))); }
};

}  // namespace

std::string SeriesLabel(const Series& series) { return ScenarioLabel(series) + " " + series.metric; }

std::string ListOfSeries(const Catalog& catalog, const std::vector<SeriesId>& series, size_t most) {
  std::vector<std::string> labels;
  labels.reserve(series.size());
  for (const SeriesId id : series) labels.push_back(SeriesLabel(catalog[id]));
  return ListOfNames(labels, most);
}

std::vector<std::string> DescribeCaveats(const Snapshot& snapshot, std::span<const Caveat> caveats) {
  std::vector<std::string> sentences;
  for (const Caveat& caveat : caveats) {
    std::string sentence = std::visit(CaveatWriter{snapshot}, caveat);
    if (std::ranges::count(sentences, sentence) == 0) sentences.push_back(std::move(sentence));
  }
  return sentences;
}

std::vector<std::string> DescribeCaveats(const Snapshot& snapshot, const Assessment& assessment) {
  std::vector<std::string> sentences = DescribeCaveats(snapshot, assessment.adjacent->caveats);
  std::ranges::move(DescribeCaveats(snapshot, assessment.own_caveats), std::back_inserter(sentences));
  return sentences;
}

std::string DescribeMute(const Mute& mute) {
  return CodeCell(mute.reason) + (mute.until ? ", until " + FormatDate(*mute.until) : "");
}

std::string RulesEntry(const Snapshot& snapshot, const SuspectedConfound& suspected) {
  constexpr size_t kMostNames = 30;
  constexpr size_t kMostBytes = 3000;
  constexpr size_t kMostPathBytes = 120;
  const auto list = [&](const std::vector<std::string>& names) {
    std::string text = names.size() > kMostNames ? "" : AsToml(names);
    return text.empty() || text.size() > kMostBytes ? R"(["*"])" : text;
  };
  const std::string reason = suspected.harness_files.empty()
                                 ? "a synchronised step"
                                 : "a change to " + Shorten(suspected.harness_files.front(), kMostPathBytes);
  return fmt::format("[[confounds]]\ncommit = \"{}\"\nmetrics = {}\nscenarios = {}\nreason = {}",
                     snapshot.CommitAt(suspected.place), list(suspected.metrics), list(suspected.scenarios),
                     AsToml(reason));
}

}  // namespace nightjar
