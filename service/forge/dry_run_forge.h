#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "forge/forge.h"

namespace nightjar {

// Is told what a dry run would have done, and with what text.
using DryRunSink = std::function<void(std::string_view what, std::string_view text)>;

// Reads from a real forge, and shows each write instead of making it.
class DryRunForge : public Forge {
 public:
  DryRunForge(std::unique_ptr<Forge> real, DryRunSink show) : real_(std::move(real)), show_(std::move(show)) {}

  const std::string& name() const override { return real_->name(); }
  RepoDescription Describe(std::optional<int64_t> known_id) override { return real_->Describe(known_id); }
  std::string GitToken() override { return real_->GitToken(); }
  void ForgetGitToken() override { real_->ForgetGitToken(); }
  std::string BranchTip(const std::string& branch) override { return real_->BranchTip(branch); }
  PullPage RecentPulls(const std::string& page, const std::string& etag) override {
    return real_->RecentPulls(page, etag);
  }
  std::optional<ForgePull> FindPull(PrNumber number) override { return real_->FindPull(number); }
  std::string AuthorOf(PrNumber number) override { return real_->AuthorOf(number); }
  std::pair<std::vector<ChatCommand>, Time> CommandsSince(Time since) override { return real_->CommandsSince(since); }
  bool HasWriteAccess(const std::string& login) override { return real_->HasWriteAccess(login); }
  std::vector<OwnComment> OwnComments(int issue, std::string_view marker, std::optional<Time> since) override {
    return real_->OwnComments(issue, marker, since);
  }
  std::vector<ForgeIssue> OwnIssues(std::string_view marker, std::optional<Time> since) override {
    return real_->OwnIssues(marker, since);
  }
  std::optional<ForgeIssue> FindIssue(int number) override;
  bool ChecksHaveSummary() const override { return real_->ChecksHaveSummary(); }
  bool IsShortOfWrites() const override { return false; }

  int64_t CreateComment(int issue, const std::string& body) override;
  void EditComment(int issue, int64_t id, const std::string& body) override;
  void DeleteComment(int issue, int64_t id) override;
  int CreateIssue(const std::string& title, const std::string& body) override;
  void EditIssue(int number, const std::string& body) override;
  void SetIssueState(int number, IssueState state) override;
  void SetLabel(PrNumber pr, const std::string& label, const std::vector<std::string>& ours) override;
  void PublishCheck(const CommitCheck& check) override;
  void DispatchWorkflow(const std::string& workflow, const std::string& ref,
                        const std::map<std::string, std::string>& inputs) override;

 private:
  std::unique_ptr<Forge> real_;
  DryRunSink show_;
  int last_id_ = 0;                   // Counts down, so that it is no real comment's or issue's.
  std::map<int, ForgeIssue> issues_;  // As they would be by now.
};

}  // namespace nightjar
