#include "analysis/history/week_pool.h"

#include <array>
#include <cmath>
#include <iterator>
#include <numeric>
#include <string_view>
#include <utility>

#include "base/statistics.h"

namespace nightjar {
namespace {

// A PR's runs may name it by its number, by its branch and by its commit, and each name votes by itself.
constexpr size_t kOtherNamesOfPull = 2;

std::pair<std::optional<PrNumber>, std::string_view> OwnerOf(const PrRun* run) {
  if (run->pr) return {run->pr, {}};
  return {std::nullopt, run->branch.empty() ? run->commit : run->branch};
}

// Ascending.
std::vector<SeriesId> SeriesOf(const PrRuns::List& runs) {
  std::vector<SeriesId> all;
  std::vector<SeriesId> own;
  std::vector<SeriesId> joined;
  for (const PrRun* run : runs) {
    if (std::ranges::equal(run->values, own, {}, &Sample::series)) continue;
    own.clear();
    for (const Sample& sample : run->values) own.push_back(sample.series);
    joined.clear();
    std::set_union(all.begin(), all.end(), own.begin(), own.end(), std::back_inserter(joined));
    all.swap(joined);
  }
  return all;
}

}  // namespace

double ScatterOf(std::span<const double> votes) {
  constexpr size_t kLeastVotes = 3;
  constexpr size_t kMostVotes = 48;
  if (votes.size() < kLeastVotes) return 0;
  std::array<double, kMostVotes> room{};
  const std::span<double> read = std::span(room).first(std::min(votes.size(), kMostVotes));
  std::copy_n(votes.begin(), read.size(), read.begin());
  const double median = MedianInPlace(read);
  for (double& vote : read) vote = std::abs(vote - median);
  return kDeviationsPerMad * MedianInPlace(read);
}

Voters::Voters(const Catalog& catalog, PrRuns::List runs) : catalog_(&catalog) {
  std::ranges::sort(runs, {}, OwnerOf);
  voters_.reserve(runs.size());
  for (size_t i = 0; i < runs.size(); ++i) {
    const bool last_of_owner = i + 1 == runs.size() || OwnerOf(runs[i + 1]) != OwnerOf(runs[i]);
    voters_.push_back({runs[i], SeriesCursor<Sample>(runs[i]->values), last_of_owner});
  }
  votes_.resize(runs.size());
}

std::span<double> Voters::Count(SeriesId id, bool only_live) {
  const bool one_vote_each = catalog_->rules().one_vote_per_pr;
  size_t count = 0;
  size_t first_of_owner = 0;
  for (Voter& voter : voters_) {
    const Sample* sample = voter.values.Find(id);
    if (sample != nullptr && !(only_live && IsDead(*sample))) votes_[count++] = sample->value;
    if (!voter.last_of_owner) continue;
    if (one_vote_each && count > first_of_owner + 1) {
      votes_[first_of_owner] = MedianInPlace(std::span(votes_).subspan(first_of_owner, count - first_of_owner));
      count = first_of_owner + 1;
    }
    first_of_owner = count;
  }
  return std::span(votes_).first(count);
}

PrRuns::List Voters::RunsOn(SeriesId id) {
  PrRuns::List runs;
  for (Voter& voter : voters_) {
    const Sample* sample = voter.values.Find(id);
    if (sample != nullptr && !IsDead(*sample)) runs.push_back(voter.run);
  }
  return runs;
}

size_t Voters::MostVotesOfOne() const {
  if (catalog_->rules().one_vote_per_pr) return 1;
  size_t most = 0;
  size_t count = 0;
  for (const Voter& voter : voters_) {
    most = std::max(most, ++count);
    if (voter.last_of_owner) count = 0;
  }
  return most;
}

WeekPool::WeekPool(const Catalog& catalog, const PrRuns::List& runs) {
  Voters voters(catalog, runs);
  most_left_out_ = static_cast<int>(voters.MostVotesOfOne() + kOtherNamesOfPull);
  for (const SeriesId id : SeriesOf(runs)) {
    const std::span<double> votes = voters.VotesOn(id);
    if (votes.empty()) continue;
    const auto count = static_cast<int>(votes.size());
    tallies_.push_back({id, count, middles_.size(), catalog[id].judge == JudgeKind::kLearned ? ScatterOf(votes) : 0});
    // Selection, since most of the order is of no use.
    const auto first = votes.begin() + FirstKept(count);
    const auto end = votes.begin() + std::min(count, (count + most_left_out_) / 2 + 1);
    std::nth_element(votes.begin(), first, votes.end());
    std::partial_sort(first + 1, end, votes.end());
    middles_.insert(middles_.end(), first, end);
  }
}

PoolMedian WeekPool::Without(const Tally& tally, std::span<double> own) const {
  const int left = tally.votes - static_cast<int>(own.size());
  if (left == 0) return {};
  if (own.size() > 1) std::sort(own.begin(), own.end());
  // Each vote that is taken out at or below a rank moves the next one into it.
  const auto at_rank = [&](int rank) {
    size_t index = tally.middle + (rank - FirstKept(tally.votes));
    for (const double vote : own) index += vote <= middles_[index] ? 1 : 0;
    return middles_[index];
  };
  const double upper = at_rank(left / 2);
  return {left, left % 2 == 1 ? upper : std::midpoint(at_rank(left / 2 - 1), upper), tally.scatter};
}

void WeekPools::Renew(const std::set<int64_t>& weeks) {
  for (const int64_t week : weeks) slots_.Edit(week) = std::make_shared<Slot>();
}

void WeekPools::RenewAll() {
  std::set<int64_t> weeks;
  for (const auto& entry : slots_) weeks.insert(entry.first);
  Renew(weeks);
}

const WeekPool& WeekPools::At(int64_t week, const PrRuns& runs, const Catalog& catalog) const {
  Slot& slot = **slots_.Find(week);
  std::call_once(slot.counted, [&] { slot.pool.emplace(catalog, runs.InWeeks(week, week)); });
  return *slot.pool;
}

}  // namespace nightjar
