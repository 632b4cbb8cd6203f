#include "ci/job.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/embedded.h"
#include "base/error.h"
#include "base/text.h"
#include "bot/facts/ingest.h"
#include "bot/facts/poller.h"
#include "bot/facts/upload.h"
#include "bot/reconcile/reconciler.h"
#include "ci/job_repo.h"
#include "ci/job_summary.h"
#include "forge/rest_forge.h"

namespace nightjar {
namespace {

// A job posts for no longer, and waits no longer for its turn. The next one does the rest.
constexpr std::chrono::minutes kMostPostingTime(10);
// What is due later than this is left to the next job. A call that fails is thus tried about four times.
constexpr std::chrono::milliseconds kLongestJobWait(2500);

// A log whose right to post is the data branch's lease. The outbox asks for that before every write.
class LeasedLog : public PostLog {
 public:
  LeasedLog(std::unique_ptr<PostLog> log, std::function<bool()> keep_lease)
      : log_(std::move(log)), keep_lease_(std::move(keep_lease)) {}

  bool TakeLead() override { return StillLeads(); }
  bool StillLeads() override { return keep_lease_(); }
  std::optional<Post> Find(const PostKey& key) override { return log_->Find(key); }
  Posts Select(const PostQuery& query) override { return log_->Select(query); }
  void Save(const PostKey& key, const Post& post) override { log_->Save(key, post); }
  void ForgetReads() override { log_->ForgetReads(); }
  std::vector<ChatCommand> OpenCommands() override { return log_->OpenCommands(); }

 private:
  std::unique_ptr<PostLog> log_;
  std::function<bool()> keep_lease_;
};

class CiJob {
 public:
  CiJob(const JobEvent& event, const JobClone& clone, JobOptions options, std::vector<Results> results,
        const JobClock& clock)
      : event_(event),
        clone_(clone),
        clock_(clock),
        options_(Fetched(std::move(options))),
        results_(std::move(results)),
        branch_(clone, options_.data_branch, clock) {}

  JobOutcome Run() && {
    Load();
    if (event_.of_pull && !results_.empty()) ClaimForPull();
    StoreResults();
    if (event_.IsReadOnly()) {
      JudgeOnly();
      outcome_.warnings.emplace_back(
          "A fork's job can write nothing, so this run is judged here, but not stored or posted. A `workflow_run` job "
          "can do that.");
    } else if (TakeTurn()) {
      Post();
    } else {
      JudgeOnly();
      outcome_.warnings.emplace_back(
          "Other jobs kept the data branch busy. The results are stored, and the next job posts what is due.");
    }
    SummariseJob(repo_->watched(), results_, outcome_);
    return std::move(outcome_);
  }

 private:
  Time Now() const { return SecondsOf(clock_.now()); }

  JobOptions Fetched(JobOptions options) const {
    options.repo.branches = TrackedBranches(event_, clone_, options);
    if (std::ranges::count(options.repo.branches, options.data_branch) > 0) {
      throw InputError("--data-branch: that is a tracked branch");
    }
    clone_.Fetch(options.repo.branches);
    return options;
  }

  void Load() {
    repo_.reset();
    repo_.emplace(event_, clone_, options_, branch_.tip(), results_, Now());
    repo_->store().AddPulls(repo_->watched().id, pulls_seen_);
    branch_.TakeMoved();
  }

  // The event of a fork's workflow does not name its PR, and its artifact cannot be asked.
  std::optional<PrNumber> FindPullOfHead() {
    constexpr int kMostPages = 3;
    const auto forge = RestForge::Open(client_, event_.repository);
    std::string next;
    for (int pages = 0; pages == 0 || (pages < kMostPages && !next.empty()); ++pages) {
      PullPage page = forge->RecentPulls(next, "");
      page.unmerged.insert(page.unmerged.end(), page.merged.begin(), page.merged.end());
      std::stable_partition(page.unmerged.begin(), page.unmerged.end(),
                            [](const ForgePull& one) { return one.IsOpen(); });
      const auto found = std::ranges::find(page.unmerged, event_.head_commit, &ForgePull::head_commit);
      if (found != page.unmerged.end()) {
        pulls_seen_ = {*found};
        repo_->store().AddPulls(repo_->watched().id, pulls_seen_);
        return found->number;
      }
      next = page.next;
    }
    return std::nullopt;
  }

  // Whatever a PR's files say, they hold no nightly. A fork's speak for its own head alone, and of the present.
  void ClaimForPull() {
    const std::optional<PrNumber> pr = event_.pr ? event_.pr : FindPullOfHead();
    if (!pr) {
      outcome_.warnings.push_back(
          fmt::format("No PR has {} as its head, as after a further push, so these results are not stored.",
                      ShortCommit(event_.head_commit)));
      return results_.clear();
    }
    for (Results& file : results_) {
      const auto is_other = [&](const nightjar::Run& run) {
        return !SameCommit(run.commit, event_.head_commit) || run.pr.value_or(*pr) != pr;
      };
      if (event_.from_fork && std::erase_if(file.runs, is_other) > 0) {
        outcome_.warnings.emplace_back("A fork's results for another commit or PR than its own head are left out.");
      }
      for (nightjar::Run& run : file.runs) {
        run.pr = run.pr.value_or(*pr);
        run.pr_only = run.untrusted = event_.from_fork;
      }
    }
  }

  void StoreResults() {
    WatchedRepo& watched = repo_->watched();
    for (const Results& file : results_) {
      std::ranges::move(UploadWarnings(watched.config, watched.facts.Current()->rules(), file),
                        std::back_inserter(outcome_.warnings));
      StoredUpload stored = StoreUpload(watched, file, Now());
      outcome_.new_runs += stored.new_runs;
      std::ranges::move(stored.warnings, std::back_inserter(outcome_.warnings));
    }
  }

  bool TakeTurn() {
    const ArchiveChanges runs = repo_->RunChanges();
    ArchiveChanges first_files;
    if (!branch_.tip()) {
      first_files = repo_->AllChanges();
      first_files.written["README.md"] = FindEmbedded("templates/ci/data-branch.txt").value_or("");
    }
    const std::string message = fmt::format("Add {} of job {}", Counted(outcome_.new_runs, "run"), event_.run_id);
    const bool taken = branch_.AddRunsAndTakeLease(runs, first_files, message, clock_.now() + kMostPostingTime);
    repo_->MarkSaved(runs);
    if (taken && branch_.TakeMoved()) Load();
    return taken;
  }

  // Places the results, and asks the forge nothing.
  void JudgeOnly() {
    const auto forge = RestForge::Open(client_, event_.repository);
    MirrorKeeper mirror(repo_->watched(), *forge);
    mirror.Map(std::nullopt);
  }

  void Post() {
    WatchedRepo& watched = repo_->watched();
    bool leased = true;
    Outlets outlets = LiveOutlets(watched, client_);
    outlets.log = std::make_unique<LeasedLog>(std::move(outlets.log), [&] {
      return leased = leased && branch_.KeepLease([&] { return repo_->AllChanges(); });
    });
    Reconciler reconciler(watched, std::move(outlets));
    const Instant deadline = clock_.now() + kMostPostingTime;
    for (;;) {
      reconciler.Reconcile(clock_.now());
      const Instant due = reconciler.WorkDue();
      if (!leased || due > std::min(clock_.now() + kLongestJobWait, deadline) || clock_.now() > deadline) break;
      clock_.sleep_until(due);
    }
    if (!leased ||
        !branch_.SaveAndRelease(repo_->AllChanges(), fmt::format("Record the posts of job {}", event_.run_id))) {
      outcome_.warnings.emplace_back("This job took too long, and another has taken over. That one posts what is due.");
    }
    NoteHealth(watched.Health());
  }

  void NoteHealth(const RepoHealth& health) {
    for (const auto& [stage, message] : health.errors) {
      if (!health.polled_at && (stage == "poll" || stage == "store")) {
        outcome_.error = message;
      } else {
        outcome_.warnings.push_back(fmt::format("{}: {}", stage, message));
      }
    }
    if (health.waiting == 0 || !outcome_.error.empty()) return;
    outcome_.warnings.push_back(fmt::format(
        "{} left to a later job. A post waits if it failed, or until its nightly has been quiet for --settle-seconds.",
        Counted(health.waiting, "post is", "posts are")));
  }

  const JobEvent& event_;
  const JobClone& clone_;
  const JobClock& clock_;
  const JobOptions options_;
  std::vector<Results> results_;
  DataBranch branch_;
  ForgeClient client_{event_.forge};
  std::vector<ForgePull> pulls_seen_;
  std::optional<JobRepo> repo_;
  JobOutcome outcome_;
};

}  // namespace

JobOutcome RunJob(const JobEvent& event, const JobClone& clone, const JobOptions& options, std::vector<Results> results,
                  const JobClock& clock) {
  return CiJob(event, clone, options, std::move(results), clock).Run();
}

}  // namespace nightjar
