#pragma once

#include <fstream>

#include "base/log.h"
#include "bot/memory_forge.h"
#include "bot/reconcile/reconciler.h"
#include "report/asking.h"
#include "support/scratch.h"

namespace nightjar {

inline constexpr std::string_view kClean = "No performance regression";
inline constexpr std::string_view kRegression = "Performance regression";
inline constexpr std::string_view kFailure = "failure counter is non-zero";
inline constexpr std::string_view kWaiting = "Waiting for a nightly";
inline constexpr int kSummaryIssue = 1000;
inline constexpr Time kHour = 3600;
// As the number of times that a call fails.
inline constexpr int kUntilMended = 100'000;

// The service without its server: a real git repository, a real SQLite store, a forge in memory, and a clock that moves
// only when a story says so. Change `config` or `repo` first, or Restart afterwards.
class Story {
 public:
  using Fault = Hosted::Fault;

  Story() {
    SetLogLevel(LogLevel::kError);
    scratch_.Shell("git init -q --bare origin");
    Push("Root");
    config.settle_seconds = 0;
    config.forge.web_url = "https://github.com";
    repo.mirror = scratch_ / "origin";
  }

  std::string Git(const std::string& arguments) const {
    return scratch_.Shell(
        fmt::format("GIT_CONFIG_GLOBAL=/dev/null GIT_COMMITTER_DATE='@{} +0000' git -C origin -c user.name=Test -c "
                    "user.email=test@example.invalid {}",
                    now, arguments));
  }
  void Reset(const std::string& commit, const std::string& branch = "master") {
    Git(fmt::format("update-ref refs/heads/{} {}", branch, commit));
    tips_[branch] = commit;
  }
  std::string Tip(const std::string& branch = "master") { return tips_[branch]; }

  std::string Push(const std::string& subject = "Direct push", const std::string& branch = "master") {
    Reset(Git(fmt::format("commit-tree {} {} -m '{}'", tree_, Tip(branch).empty() ? "" : "-p " + Tip(branch), subject)),
          branch);
    return Tip(branch);
  }

  // The commits from now on have a file of this text, on any branch. `mode` is git's.
  void Write(const std::string& name, const std::string& text, const std::string& mode = "100644") {
    std::ofstream(scratch_ / "file", std::ios::binary) << text;
    Git(fmt::format("update-index --add --cacheinfo {},{},{}", mode, Git("hash-object -w ../file"), name));
    tree_ = Git("write-tree");
  }

  // A squash merge, with its webhook. PRs are numbered from 1.
  int Merge(const std::string& branch = "master", const std::string& title = "A change") {
    const int pr = static_cast<int>(merges_.size()) + 1;
    merges_.push_back(Push(fmt::format("{} (#{})", title, pr), branch));
    const std::string head = open_head_.empty() ? World::HeadOf(pr) : std::exchange(open_head_, "");
    store.AddPulls(Watched().id, {{{PrNumber(pr), title, ++now, merges_.back(), branch, "", head, 1}, now}});
    return pr;
  }
  // The next PR, still open, with its webhook. Merge then gives that one its merge.
  int Open(const std::string& head = "", bool closed = false) {
    const int pr = static_cast<int>(merges_.size()) + 1;
    const PullRequest pull{.number = PrNumber(pr),
                           .title = "A change",
                           .base = "master",
                           .head_commit = head.empty() ? World::HeadOf(pr) : head,
                           .closed_at = closed ? std::optional(now) : std::nullopt};
    open_head_ = head;
    store.AddPulls(Watched().id, {{pull, ++now}});
    return pr;
  }
  int MergeRevert(int pr) { return Merge("master", fmt::format("Revert \"A change (#{})\"", pr)); }
  const std::string& CommitOf(int pr) const { return merges_.at(pr - 1); }

  // Uploads a run, by default of the branch's tip. Returns its commit.
  std::string Upload(const Measurements& values, Run run = {}) {
    if (run.commit.empty()) run.commit = Tip(run.branch.empty() ? "master" : run.branch);
    run.time = ++now;
    store.AddResults(Watched().id, ResultsOf(values, run), now);
    return run.commit;
  }
  // The same, and lets the service act on it.
  std::string Night(const Measurements& values, Run run = {}) {
    std::string commit = Upload(values, std::move(run));
    Reconcile();
    return commit;
  }
  std::string Night(double rps) { return Night({{"rps", rps}}); }

  // A PR between a nightly of 1,000 requests a second and one of `rps`.
  int Judged(double rps = 700) {
    Night(1000);
    const int pr = Merge();
    Night(rps);
    return pr;
  }

  void Retract(const std::string& commit, const std::string& run = "", bool retracted = true) {
    REQUIRE(store.SetRetracted(Watched().id, {commit, run}, retracted, {"ops", "a bad run", now}) > 0);
    Reconcile();
  }
  void Say(int pr, const std::string& line, const std::string& who = "maintainer") {
    store.AddCommand(Watched().id, {++hosted.last_id, PrNumber(pr), who, line});
    Reconcile();
  }

  // A few passes, a second apart: enough to fetch, to post, and to retry once.
  void Reconcile() {
    Watched();
    for (int pass = 0; pass < 3; ++pass) reconciler_->Reconcile(InstantOf(++now));
  }
  void Wait(Time seconds) {
    now += seconds;
    Reconcile();
  }
  // Ends every fault, and waits out the back-off.
  void Mend() {
    hosted.faults.clear();
    Wait(kHour);
  }
  void Stop() {
    reconciler_.reset();
    watched_.reset();
  }
  void SetDryRun(bool on) { shared_.dry_run = on; }

  void Restart() {
    Stop();
    Reconcile();
  }

  // The PR's one verdict comment, or nothing.
  std::string Comment(int pr) const {
    const std::vector<std::string> bodies = hosted.Bodies(pr, kVerdictMarker);
    REQUIRE(bodies.size() <= 1);
    return bodies.empty() ? "" : bodies.front();
  }
  size_t FollowUps(int pr) const { return hosted.Bodies(pr, "<!-- nightjar:alert").size(); }
  Verdict VerdictOf(int pr) {
    return Assessor(Watched().facts.Latest()->BranchOf(PrNumber(pr))).Assess(PrNumber(pr), Detail::kSummary).verdict;
  }
  // Newest first.
  std::string Audited() {
    std::vector<std::string> lines;
    for (const AuditEntry& entry : store.AuditLog(Watched().id)) {
      lines.push_back(fmt::format("{} by {}: {}", entry.action, entry.who, entry.why));
    }
    return Joined(lines);
  }

  // Starts the service if it is not running.
  WatchedRepo& Watched() {
    if (watched_) return *watched_;
    watched_.emplace(shared_, repo, now);
    const auto slack = [this](const WantedMessage& message) {
      hosted.Call("slack", [&] { hosted.slack.push_back(message.text); });
    };
    reconciler_.emplace(*watched_,
                        Outlets{std::make_unique<MemoryForge>(hosted), StoredPostLog(store, watched_->id), slack},
                        PassHost{[] { return std::chrono::nanoseconds(0); }});
    return *watched_;
  }

 private:
  Scratch scratch_;

 public:
  Time now = 1'777'881'600;  // 2026-05-04T08:00:00Z
  Config config;
  RepoConfig repo{.name = "acme/keeper", .branches = {"master"}, .rules = ReadRules("keeper")};
  Hosted hosted;
  Store store{scratch_ / "nightjar.db"};

 private:
  Shared shared_{config, BuiltInTemplates(), store, scratch_ / ""};
  std::optional<WatchedRepo> watched_;
  std::optional<Reconciler> reconciler_;
  std::map<std::string, std::string> tips_;
  std::vector<std::string> merges_;
  std::string open_head_;
  std::string tree_ = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";  // The empty one.
};

}  // namespace nightjar
