#include "ci/data_branch.h"

#include <fmt/format.h>

#include <random>

#include "base/text.h"

namespace nightjar {
namespace {

// One line: until when, then whose.
constexpr const char* kLeasePath = "state/lease";
constexpr const char* kDraftRef = "refs/nightjar/draft";
constexpr std::chrono::milliseconds kLeasePollInterval(500);

std::string RandomName() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

// For `git fast-import`, which makes a commit without a working tree or an index.
std::string CommitStream(const ArchiveChanges& changes, const std::optional<std::string>& parent,
                         const std::string& message, Time now) {
  std::string stream = fmt::format("reset {0}\ncommit {0}\ncommitter Nightjar <> {1} +0000\ndata {2}\n{3}\n", kDraftRef,
                                   now, message.size(), message);
  if (parent) stream += fmt::format("from {}\n", *parent);
  for (const std::string& path : changes.deleted) stream += fmt::format("D {}\n", path);
  for (const auto& [path, text] : changes.written) {
    stream += fmt::format("M 100644 inline {}\ndata {}\n{}\n", path, text.size(), text);
  }
  return stream;
}

}  // namespace

DataBranch::DataBranch(const JobClone& clone, std::string name, JobClock clock)
    : clone_(clone),
      name_(std::move(name)),
      clock_(std::move(clock)),
      holder_(RandomName()),
      tip_(clone.FetchWhole(name_)) {}

void DataBranch::Refetch() {
  const std::optional<std::string> before = std::exchange(tip_, clone_.FetchWhole(name_));
  moved_ = moved_ || tip_ != before;
}

DataBranch::Lease DataBranch::ReadLease() const {
  if (!tip_) return {};
  const std::string text = clone_.git().Try({"cat-file", "blob", fmt::format("{}:{}", *tip_, kLeasePath)}).out;
  const std::vector<std::string_view> words = Split(Trim(text), ' ');
  return words.size() == 2 ? Lease{std::string(words[1]), ParseIsoTime(words[0]).value_or(0)} : Lease();
}

void DataBranch::WriteLease(ArchiveChanges& changes) {
  renewed_at_ = clock_.now();
  changes.written[kLeasePath] = fmt::format("{} {}\n", FormatTime(SecondsOf(renewed_at_ + kLeaseTime)), holder_);
}

bool DataBranch::Push(const ArchiveChanges& changes, const std::string& message) {
  constexpr int kMostTries = 3;
  const GitCommand& git = clone_.git();
  git.Run({"fast-import", "--quiet", "--force"}, CommitStream(changes, tip_, message, SecondsOf(clock_.now())));
  const std::string draft = git.Run({"rev-parse", kDraftRef});
  const std::optional<std::string> parent = tip_;
  for (int tries = 1;; ++tries) {
    const GitOutcome pushed =
        git.Try({"push", "--quiet", "--no-follow-tags", "origin", fmt::format("{}:refs/heads/{}", draft, name_)});
    if (pushed.ok) {
      tip_ = draft;
      return true;
    }
    Refetch();
    // If only the reply was lost, the branch has the commit all the same.
    if (tip_ != parent) return tip_ && git.Try({"merge-base", "--is-ancestor", draft, *tip_}).ok;
    if (tries == kMostTries) {
      throw std::runtime_error(
          fmt::format("cannot push to the branch {}. The job needs the permission `contents: write`, and no ruleset "
                      "may guard that branch: {}",
                      name_, pushed.error));
    }
    // Another job's push may have held the branch's lock without having moved it yet.
    clock_.sleep_until(clock_.now() + tries * kLeasePollInterval);
  }
}

bool DataBranch::AddRunsAndTakeLease(ArchiveChanges runs, const ArchiveChanges& first_files, const std::string& message,
                                     Instant give_up_at) {
  for (;;) {
    const Lease lease = ReadLease();
    const Time now = SecondsOf(clock_.now());
    // One that reaches further than any job would ask comes from a wrong clock.
    const bool free = lease.until <= now || lease.until > now + 2 * kLeaseTime.count();
    if (free || !runs.written.empty()) {
      ArchiveChanges changes = runs;
      if (!tip_) changes.written.insert(first_files.written.begin(), first_files.written.end());
      if (free) WriteLease(changes);
      // Each lost race is another job's progress, so this ends.
      if (!Push(changes, runs.written.empty() ? "Take the lease" : message)) continue;
      if (free) return true;
      runs = {};
    }
    if (clock_.now() >= give_up_at) return false;
    clock_.sleep_until(clock_.now() + kLeasePollInterval);
    Refetch();
  }
}

bool DataBranch::PushAsHolder(const ArchiveChanges& changes, const std::string& message) {
  while (ReadLease().holder == holder_) {
    if (Push(changes, message)) return true;
  }
  return false;
}

bool DataBranch::KeepLease(const std::function<ArchiveChanges()>& changes) {
  // The rest is for the call to the forge that follows.
  if (clock_.now() < renewed_at_ + kLeaseTime / 3) return true;
  const Instant before = renewed_at_;
  ArchiveChanges renewal = changes();
  WriteLease(renewal);
  const Instant renewed = std::exchange(renewed_at_, before);
  if (!PushAsHolder(renewal, "Renew the lease")) return false;
  renewed_at_ = renewed;
  return true;
}

bool DataBranch::SaveAndRelease(ArchiveChanges changes, const std::string& message) {
  changes.deleted.insert(kLeasePath);
  return PushAsHolder(changes, message);
}

}  // namespace nightjar
