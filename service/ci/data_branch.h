#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "bot/facts/backoff.h"
#include "ci/job_clone.h"
#include "store/archive.h"

namespace nightjar {

// How a job tells the time, and waits.
struct JobClock {
  std::function<Instant()> now = InstantNow;
  std::function<void(Instant)> sleep_until;
};

// The branch of origin that jobs share. A push succeeds only on top of the branch's tip, which makes it a
// compare-and-swap, and a job that loses makes its commit again. Any job may add runs. Only the one that holds the
// lease, a file on the branch, may post and write the state. A lease ends by itself, in case its job is killed.
class DataBranch {
 public:
  static constexpr std::chrono::seconds kLeaseTime{45};

  // Fetches it.
  DataBranch(const JobClone& clone, std::string name, JobClock clock);

  // Empty while origin has no such branch.
  const std::optional<std::string>& tip() const { return tip_; }
  // True if it has taken in another job's commit since the last call.
  bool TakeMoved() { return std::exchange(moved_, false); }

  // Pushes new runs at once, and then waits for the lease. `first_files` are added only if this makes the branch.
  // False if the lease is still another job's at `give_up_at`.
  bool AddRunsAndTakeLease(ArchiveChanges runs, const ArchiveChanges& first_files, const std::string& message,
                           Instant give_up_at);
  // Renews the lease if that is due, and saves `changes()` with it. False if another job has taken it.
  bool KeepLease(const std::function<ArchiveChanges()>& changes);
  // False, and nothing is saved, if another job has taken the lease.
  bool SaveAndRelease(ArchiveChanges changes, const std::string& message);

 private:
  struct Lease {
    std::string holder;
    Time until = 0;
  };

  Lease ReadLease() const;
  void WriteLease(ArchiveChanges& changes);
  // False if another job was first; `tip_` is then its commit. Throws if origin refuses for any other reason.
  bool Push(const ArchiveChanges& changes, const std::string& message);
  bool PushAsHolder(const ArchiveChanges& changes, const std::string& message);
  void Refetch();

  const JobClone& clone_;
  const std::string name_;
  const JobClock clock_;
  const std::string holder_;  // Tells this job from all others.
  std::optional<std::string> tip_;
  bool moved_ = false;
  Instant renewed_at_;
};

}  // namespace nightjar
