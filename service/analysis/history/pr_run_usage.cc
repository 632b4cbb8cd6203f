#include "analysis/history/pr_run_usage.h"

#include <algorithm>
#include <cstdlib>
#include <unordered_map>
#include <unordered_set>

namespace nightjar {
namespace {

// A value is in the ledger, in its run and in its commit's reduction; a run's texts are in about as many places.
constexpr size_t kBytesPerValue = 44;
constexpr size_t kBytesPerRun = 2000;
constexpr size_t kCopiesOfTexts = 3;
// How far a PR's number may be from the highest that the forge has shown. Issues take numbers too.
constexpr int kNumbersAhead = 100;

struct WeighedRun {
  const Run* run = nullptr;
  size_t values = 0;
  SeriesListSize list;
  VettedRun vetted;
  std::vector<ClaimId> new_names;
};

class UsageTally {
 public:
  void Add(const WeighedRun& one) {
    const Run& run = *one.run;
    ++usage_.runs;
    usage_.bytes += kBytesPerRun + one.values * kBytesPerValue;
    usage_.bytes += kCopiesOfTexts * (run.id.size() + run.branch.size() + run.testbed.size() + run.machine.size());
    if (lists_.insert(one.list.hash).second) usage_.bytes += one.list.bytes;
    names_.insert(one.new_names.begin(), one.new_names.end());
  }
  void AddName(ClaimId id) { names_.insert(id); }
  RunUsage Total() const { return {usage_.runs, usage_.bytes, names_.size()}; }

 private:
  RunUsage usage_;
  std::unordered_set<size_t> lists_;
  std::unordered_set<ClaimId> names_;
};

// The accounts that an upload touches.
struct UsageTallies {
  std::map<std::pair<PrNumber, std::string>, UsageTally> commits;
  std::map<PrNumber, UsageTally> pulls;
  UsageTally unconfirmed, repository;

  void AddToPull(PrNumber number, const WeighedRun& run) {
    pulls.at(number).Add(run);
    const auto commit = commits.find({number, run.vetted.commit});
    if (commit != commits.end()) commit->second.Add(run);
  }

  void WriteTo(UploadWeight& weight, RunUsage UsageChange::*side) const {
    for (const auto& [key, tally] : commits) weight.commits[key].*side = tally.Total();
    for (const auto& [number, tally] : pulls) weight.pulls[number].*side = tally.Total();
    weight.unconfirmed.*side = unconfirmed.Total();
    weight.repository.*side = repository.Total();
  }
};

// Finds an upload's new names. One that the ledger lacks gets an id past the ledger's.
class NewNameFinder {
 public:
  NewNameFinder(const std::vector<Series>& series, const SeriesClaims& claims, const Catalog& catalog)
      : series_(series), claims_(claims), catalog_(catalog), next_id_(claims.Size()) {}

  // Unconfirmed runs use up nothing of a name for a run that is `confirmed`.
  std::vector<ClaimId> In(const Run& run, bool confirmed, UploadWeight& weight) {
    std::vector<ClaimId> found;
    for (const Sample& sample : run.samples) {
      const auto [entry, first_time] = seen_[run.testbed].try_emplace(sample.series);
      if (first_time) entry->second = Look(series_[sample.series], run.testbed, confirmed, weight);
      if (const std::optional<ClaimId> id = entry->second) found.push_back(*id);
    }
    return found;
  }

 private:
  std::optional<ClaimId> Look(const Series& given, const std::string& testbed, bool confirmed, UploadWeight& weight) {
    Series series = catalog_.Canonical(given);
    series.testbed = testbed;
    if (!IsNewName(series, catalog_)) return std::nullopt;
    if (const auto known = claims_.Find(series)) return known;
    weight.longest_new_name = std::max(weight.longest_new_name, KeyWithTestbed(series).size() + series.unit.size());
    const size_t in_upload = namesakes_[SeriesKey(series.scenario, series.backend, series.metric)]++;
    weight.most_namesakes = std::max(weight.most_namesakes, claims_.CountNamesakes(series, confirmed) + in_upload);
    return next_id_++;
  }

  const std::vector<Series>& series_;
  const SeriesClaims& claims_;
  const Catalog& catalog_;
  ClaimId next_id_;
  std::unordered_map<std::string, size_t> namesakes_;
  std::map<std::string, std::unordered_map<uint32_t, std::optional<ClaimId>>> seen_;  // By testbed and series.
};

void TallyLedger(const PrRunLedger& ledger, UsageTallies& tallies) {
  const SeriesClaims& claims = ledger.claims();
  for (ClaimId id = 0; id < claims.Size(); ++id) {
    if (claims[id].held_untrusted && claims[id].is_new_name) tallies.repository.AddName(id);
  }
  for (const auto& commit : ledger.entries()) {
    for (const PrRunLedger::Entry& entry : commit.second) {
      if (!entry.sent.untrusted || !entry.vetted) continue;
      WeighedRun run{&entry.sent, entry.values.size(), entry.list, *entry.vetted};
      tallies.repository.Add(run);
      const bool unconfirmed = IsUnconfirmed(run.vetted.standing);
      const PrNumber number = run.vetted.pr.value_or(PrNumber());
      if (!unconfirmed && !tallies.pulls.contains(number)) continue;
      for (const ClaimId id : entry.claims) {
        if (claims[id].is_new_name) run.new_names.push_back(id);
      }
      if (unconfirmed) {
        tallies.unconfirmed.Add(run);
      } else {
        tallies.AddToPull(number, run);
      }
    }
  }
}

bool MayBeConfirmed(const Run& run, const PullHeads& heads, const PullIndex& pulls) {
  if (!run.pr) return false;
  if (const PlacedPull* pull = pulls.Find(*run.pr)) return !pull->EndedAt();
  return std::abs(run.pr->value() - heads.HighestNumber().value()) <= kNumbersAhead;
}

}  // namespace

UploadWeight WeighUpload(const Results& upload, const PrRunLedger& ledger, const Catalog& catalog, PullHeads& heads,
                         const PullIndex& pulls) {
  UploadWeight weight;
  UsageTallies tallies;
  NewNameFinder new_names(upload.series, ledger.claims(), catalog);
  const SeriesListSize list = SizeOfList(upload.series);
  std::vector<WeighedRun> runs;
  for (const Run& run : upload.runs) {
    if (run.samples.empty()) continue;
    const VettedRun vetted = heads.Vet(run, pulls);
    runs.push_back(
        {&run, run.samples.size(), list, vetted, new_names.In(run, !IsUnconfirmed(vetted.standing), weight)});
    weight.standings.push_back(vetted.standing);
    if (!vetted.pr) continue;
    tallies.pulls.try_emplace(*vetted.pr);
    tallies.commits.try_emplace({*vetted.pr, vetted.commit});
  }
  TallyLedger(ledger, tallies);
  tallies.WriteTo(weight, &UsageChange::before);
  for (const WeighedRun& run : runs) {
    tallies.repository.Add(run);
    if (run.vetted.pr) tallies.AddToPull(*run.vetted.pr, run);
    if (!IsUnconfirmed(run.vetted.standing)) continue;
    tallies.unconfirmed.Add(run);
    weight.may_be_confirmed = weight.may_be_confirmed && MayBeConfirmed(*run.run, heads, pulls);
  }
  tallies.WriteTo(weight, &UsageChange::after);
  return weight;
}

}  // namespace nightjar
