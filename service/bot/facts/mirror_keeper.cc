#include "bot/facts/mirror_keeper.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <span>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/stages.h"
#include "base/url.h"
#include "bot/facts/repo_rules.h"

namespace nightjar {
namespace {

bool IsOnForge(const ForgeSettings& forge, const std::string& url) {
  if (!IsHttpUrl(url)) return false;
  const std::string origin = ParseUrl(url).origin;
  return origin == ParseUrl(forge.web_url).origin || origin == ParseUrl(forge.api_url).origin;
}

}  // namespace

FetchOptions FetchOptionsFor(const Config& config, const RepoConfig& repo, const std::string& url, Forge& forge) {
  FetchOptions options{url, repo.branches};
  if (IsHttpUrl(url)) {
    options.token = forge.GitToken();
    options.token_unasked = IsOnForge(config.forge, url);
    options.proxy = config.forge.network.proxy;
  }
  // A server takes longer to prepare a pack than to answer a call.
  constexpr int kFetchTimeouts = 4;
  options.timeout = kFetchTimeouts * config.forge.network.timeout;
  return options;
}

MirrorKeeper::MirrorKeeper(WatchedRepo& repo, Forge& forge)
    : repo_(repo), forge_(forge), fault_mark_(repo.shared.mirrors / fmt::format("{}.fault", repo.id)) {
  // After a crash the next fetch opens it: a fault that it finds then stops no other repository.
  if (TakeFaultMark()) {
    DropDamaged();
    return;
  }
  Open();
  if (IsOwn() && mirror_ && !mirror_->IsSound()) DropDamaged();
}

bool MirrorKeeper::TakeFaultMark() {
  namespace fs = std::filesystem;
  if (!fs::exists(fault_mark_)) return false;
  Log(LogLevel::kError, "restarted after a fault in the mirror", {{"repo", repo_.config.name}});
  // Every crash stops all repositories for a moment, so a fault that keeps coming must not make a tight loop.
  const fs::path previous = fault_mark_.string() + "-before";
  constexpr int kRestPolls = 4;
  const auto rest = std::chrono::ceil<std::chrono::seconds>(kRestPolls * repo_.shared.config.poll_interval);
  if (fs::exists(previous) && fs::last_write_time(fault_mark_) - fs::last_write_time(previous) < 2 * rest) {
    rest_until_ = Now() + rest.count();
  }
  fs::rename(fault_mark_, previous);
  return true;
}

void MirrorKeeper::Open() {
  const auto open = [&] {
    Repository opened = IsOwn() ? Repository::OpenMirror(repo_.mirror) : Repository::Open(repo_.mirror);
    opened.MarkFaultsIn(fault_mark_);
    return opened;
  };
  Repository mirror = open();
  damaged_pack_ = IsOwn() ? std::nullopt : mirror.FindDamagedPack();
  if (damaged_pack_) return;
  repo_.facts.mirror().Use(open());
  mirror_ = std::move(mirror);
}

void MirrorKeeper::DropDamaged() {
  Log(LogLevel::kWarning, "mirror damaged", {{"repo", repo_.config.name}});
  repo_.UpdateHealth([](RepoHealth& health) { health.errors["map"] = "the mirror is damaged"; });
  mirror_.reset();
  repo_.facts.mirror().Use(std::nullopt);
  if (IsOwn()) Repository::EmptyMirror(repo_.mirror);
}

void MirrorKeeper::JoinPacks() {
  try {
    if (mirror_ && mirror_->JoinSmallPacks()) Open();
  } catch (const std::exception& error) {
    // The mirror works without it.
    Log(LogLevel::kWarning, "packs not joined", {{"repo", repo_.config.name}, {"error", error.what()}});
  }
}

bool MirrorKeeper::IsCurrent() {
  const StageTimer timer(Stage::kFetch);
  try {
    if (!mirror_ || !IsOwn() || !IsOnForge(repo_.shared.config.forge, repo_.CloneUrl())) return false;
    for (const std::string& branch : repo_.config.branches) {
      if (mirror_->Resolve(repo_.config.mirror_refs + branch) != forge_.BranchTip(branch)) return false;
    }
    return true;
  } catch (const std::runtime_error&) {
    // The fetch will say what is wrong, if git is affected too.
    return false;
  }
}

bool MirrorKeeper::WantsHeads(const RepoSnapshot& facts) {
  constexpr size_t kMostRuns = 500;
  const Snapshot& snapshot = *facts.branches.front().snapshot;
  if ((!IsOwn() && !repo_.shared.fetch_mirror) || !facts.rules().pool_against_nightly) return false;
  if (std::exchange(heads_version_, snapshot.version()) == snapshot.version()) return !wanted_heads_.empty();
  PrRuns::List runs = snapshot.pr_runs().All();
  const auto latest = runs.begin() + std::min(runs.size(), kMostRuns);
  std::ranges::nth_element(runs, latest, std::greater(), &PrRun::time);
  std::set<std::string> sought;
  for (const PrRun* run : std::span(runs.begin(), latest)) {
    if (!run->pr) continue;
    if (sought_heads_.contains(run->commit) || snapshot.LastContainedBy(run->commit)) {
      sought.insert(run->commit);
    } else {
      wanted_heads_.emplace(run->commit, *run->pr);
    }
  }
  sought_heads_ = std::move(sought);
  return !wanted_heads_.empty();
}

std::vector<PrNumber> MirrorKeeper::TakeWantedHeads() {
  std::set<PrNumber> pulls;
  // Each is sought once, so that a head which cannot be fetched does not hold up the branches.
  for (const auto& [commit, pr] : std::exchange(wanted_heads_, {})) {
    sought_heads_.insert(commit);
    pulls.insert(pr);
  }
  return {pulls.begin(), pulls.end()};
}

void MirrorKeeper::Fetch(Time now) {
  const StageTimer timer(Stage::kFetch);
  if (now < rest_until_) {
    throw std::runtime_error(
        fmt::format("reading the mirror has crashed the service twice; it is left until {}", FormatTime(rest_until_)));
  }
  if (!mirror_) Open();
  if (damaged_pack_) {
    throw std::runtime_error(
        fmt::format("the mirror has a damaged pack, {}, and is not read until you have repaired or replaced it",
                    damaged_pack_->string()));
  }
  const std::vector<PrNumber> pulls = TakeWantedHeads();
  if (repo_.shared.fetch_mirror) repo_.shared.fetch_mirror(pulls);
  if (!IsOwn()) return;
  FetchOptions options = FetchOptionsFor(repo_.shared.config, repo_.config, repo_.CloneUrl(), forge_);
  options.cancelled = [&] { return repo_.Stopping(); };
  options.pulls = pulls;
  try {
    remote_branches_ = mirror_->Fetch(options);
  } catch (const std::exception&) {
    forge_.ForgetGitToken();
    if (!repo_.Stopping() && !mirror_->IsSound()) DropDamaged();
    throw;
  }
  if (!repo_.Stopping()) JoinPacks();
}

void MirrorKeeper::NoteWhetherLost(bool fetched) {
  constexpr const char* kOnceCloned = "cloned";
  const auto facts = repo_.facts.Current();
  const bool empty =
      std::ranges::all_of(facts->branches, [](const BranchView& branch) { return branch.snapshot->line().Empty(); });
  once_cloned_ = once_cloned_ || !repo_.shared.store.State(repo_.id, kOnceCloned).empty();
  lost_ = empty && once_cloned_ && !fetched;
  if (fetched && !empty && !once_cloned_) repo_.shared.store.SetState(repo_.id, kOnceCloned, "yes");
}

std::vector<std::optional<LineUpdate>> MirrorKeeper::WalkBranches(const Repository& mirror,
                                                                  const RepoSnapshot& facts) const {
  std::vector<std::optional<LineUpdate>> updates(repo_.config.branches.size());
  for (size_t i = 0; i < updates.size(); ++i) {
    const auto tip = mirror.Resolve(repo_.config.mirror_refs + repo_.config.branches[i]);
    if (!tip && !mirror.IsSound()) throw std::runtime_error("the mirror is damaged");
    if (tip) updates[i] = mirror.Walk(*tip, facts.branches[i].snapshot->line());
  }
  return updates;
}

std::optional<Rules> MirrorKeeper::ReadRulesFile(bool fetched) {
  const RepoConfig& config = repo_.config;
  Store& store = repo_.shared.store;
  if (config.rules_path.empty() || !mirror_) return std::nullopt;
  // Until a fetch, the mirror may be older than the rules that another replica has kept.
  if (!fetched && LastGoodRules(store, repo_.id, config)) return std::nullopt;
  const std::optional<std::string> tip = mirror_->Resolve(config.mirror_refs + config.branches.front());
  if (!tip) return std::nullopt;
  RepoRules good;
  try {
    good = ReadRepoRules(*mirror_, *tip, config.rules_path);
  } catch (const InputError& error) {
    std::optional<Rules> last_good = LastGoodRules(store, repo_.id, config);
    const std::string message = fmt::format("{} (at commit {}); the {} rules stay in force", error.what(),
                                            ShortCommit(*tip), last_good ? "last good" : "configured");
    if (repo_.Health().errors["rules"] != message) {
      Log(LogLevel::kWarning, "rules refused", {{"repo", config.name}, {"error", message}});
    }
    repo_.UpdateHealth([&](RepoHealth& health) { health.errors["rules"] = message; });
    return last_good;
  }
  KeepAsLastGood(store, repo_.id, good);
  repo_.UpdateHealth([](RepoHealth& health) { health.errors.erase("rules"); });
  return std::move(good.rules);
}

std::vector<std::string> MirrorKeeper::Map(std::optional<int64_t> fetched_at) {
  const StageTimer timer(Stage::kMap);
  std::vector<std::optional<LineUpdate>> updates(repo_.config.branches.size());
  // Only this thread moves the lines, so they stay as they are here.
  const auto facts = repo_.facts.Current();
  try {
    if (mirror_) updates = WalkBranches(*mirror_, *facts);
  } catch (const std::runtime_error&) {
    DropDamaged();
    throw;
  }
  std::vector<std::string> absent;
  for (size_t i = 0; i < updates.size(); ++i) {
    const std::string& branch = repo_.config.branches[i];
    if (!updates[i] || (remote_branches_ && std::ranges::count(*remote_branches_, branch) == 0)) {
      absent.push_back(branch);
    }
    if (!updates[i]) continue;
    if (updates[i]->rewritten && !facts->branches[i].snapshot->line().Empty()) {
      Log(LogLevel::kWarning, "branch rewritten", {{"repo", repo_.config.name}, {"branch", branch}});
    }
  }
  repo_.facts.Advance(std::move(updates), fetched_at, ReadRulesFile(fetched_at.has_value()));
  NoteWhetherLost(fetched_at.has_value());
  return absent;
}

}  // namespace nightjar
