#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "forge/forge.h"

namespace nightjar {

// A repository on a forge, as a stateful fake. The end-to-end tests cover the HTTP that it leaves out.
struct Hosted {
  static constexpr int kFirstIssue = 1001;  // Beyond any PR of a story.

  enum class Fault {
    kUnreachable,  // The call never arrives.
    kBadGateway,   // It has no effect, but the caller cannot know that.
    kReplyLost,    // It takes effect, but the caller cannot know that.
    kRefused,
  };

  struct Comment {
    int64_t id = 0;
    int issue = 0;
    std::string body;
  };

  struct Dispatch {
    std::string workflow, ref;
    std::map<std::string, std::string> inputs;
  };

  // The next `times` calls of that name fail; with the name "*", those of any name.
  void Fail(const std::string& call, Fault fault, int times = 1) {
    faults.emplace_back(call, std::vector(times, fault));
  }

  // Counts the call, and runs `effect` unless a fault is in the way.
  template <typename Effect>
  void Call(const std::string& name, const Effect& effect) {
    ++calls[name];
    const auto due = std::ranges::find_if(
        faults, [&](const auto& one) { return (one.first == name || one.first == "*") && !one.second.empty(); });
    if (due == faults.end()) return effect();
    const Fault fault = due->second.back();
    due->second.pop_back();
    if (fault == Fault::kReplyLost) effect();
    if (fault == Fault::kRefused) throw ForgeError(ForgeError::Kind::kRefused, "refused", {}, 422);
    throw ForgeError(fault == Fault::kUnreachable ? ForgeError::Kind::kUnreachable : ForgeError::Kind::kUnsure,
                     "no reply");
  }

  std::vector<std::string> Bodies(int issue, std::string_view holding = "") const {
    std::vector<std::string> bodies;
    for (const Comment& comment : comments) {
      if (comment.issue == issue && comment.body.find(holding) != std::string::npos) bodies.push_back(comment.body);
    }
    return bodies;
  }

  std::vector<Comment> comments;
  std::map<int, ForgeIssue> issues;           // Their numbers start at kFirstIssue.
  std::map<PrNumber, std::string> authors;    // "contributor", where there is none.
  std::map<PrNumber, ForgePull> unannounced;  // PRs that the service learns of only by asking.
  std::map<PrNumber, std::string> labels;
  std::map<PrNumber, CommitCheck> checks;
  std::vector<Dispatch> dispatches;
  std::vector<std::string> slack;
  int writes = 0;
  bool short_of_writes = false;
  int64_t last_id = 0;
  int next_issue = kFirstIssue;
  std::map<std::string, int> calls;
  std::vector<std::pair<std::string, std::vector<Fault>>> faults;
};

class MemoryForge : public Forge {
 public:
  explicit MemoryForge(Hosted& hosted) : hosted_(hosted) {}

  const std::string& name() const override { return name_; }
  RepoDescription Describe(std::optional<int64_t> /*known_id*/) override {
    hosted_.Call("describe", [] {});
    return {1, name_};
  }

  // The clone is a local folder, and merges and commands come by webhook.
  std::string GitToken() override { return ""; }
  void ForgetGitToken() override {}
  std::string BranchTip(const std::string& /*branch*/) override { return ""; }
  PullPage RecentPulls(const std::string& /*page*/, const std::string& /*etag*/) override { return {}; }
  std::optional<ForgePull> FindPull(PrNumber number) override {
    hosted_.Call("find pull", [] {});
    const auto found = hosted_.unannounced.find(number);
    return found == hosted_.unannounced.end() ? std::nullopt : std::optional(found->second);
  }
  std::pair<std::vector<ChatCommand>, Time> CommandsSince(Time since) override { return {{}, since}; }

  std::string AuthorOf(PrNumber number) override {
    hosted_.Call("author", [] {});
    return hosted_.authors.contains(number) ? hosted_.authors.at(number) : "contributor";
  }

  bool HasWriteAccess(const std::string& login) override {
    hosted_.Call("permission", [] {});
    return login == "maintainer";
  }

  std::vector<OwnComment> OwnComments(int issue, std::string_view marker, std::optional<Time> /*since*/) override {
    std::vector<OwnComment> own;
    hosted_.Call("list", [&] {
      for (const Hosted::Comment& comment : hosted_.comments) {
        if (comment.issue == issue && comment.body.starts_with(marker)) own.push_back({comment.id, comment.body});
      }
    });
    return own;
  }

  int64_t CreateComment(int issue, const std::string& body) override {
    Write("create", [&] { hosted_.comments.push_back({++hosted_.last_id, issue, body}); });
    return hosted_.last_id;
  }

  void EditComment(int /*issue*/, int64_t id, const std::string& body) override {
    const auto comment = std::ranges::find(hosted_.comments, id, &Hosted::Comment::id);
    if (comment == hosted_.comments.end()) throw ForgeError(ForgeError::Kind::kNotFound, "no such comment", {}, 404);
    Write("edit", [&] { comment->body = body; });
  }

  void DeleteComment(int /*issue*/, int64_t id) override {
    Write("delete", [&] { std::erase_if(hosted_.comments, [&](const Hosted::Comment& one) { return one.id == id; }); });
  }

  std::vector<ForgeIssue> OwnIssues(std::string_view marker, std::optional<Time> /*since*/) override {
    std::vector<ForgeIssue> own;
    hosted_.Call("list issues", [&] {
      for (const auto& [number, issue] : hosted_.issues) {
        if (!issue.transferred && issue.body.starts_with(marker)) own.push_back(issue);
      }
    });
    return own;
  }

  std::optional<ForgeIssue> FindIssue(int number) override {
    hosted_.Call("find issue", [] {});
    const auto found = hosted_.issues.find(number);
    return found == hosted_.issues.end() ? std::nullopt : std::optional(found->second);
  }

  int CreateIssue(const std::string& title, const std::string& body) override {
    const int number = hosted_.next_issue;
    Write("create issue", [&] { hosted_.issues[hosted_.next_issue++] = {number, title, body, true}; });
    return number;
  }

  void EditIssue(int number, const std::string& body) override {
    Write("edit issue", [&] { Issue(number).body = body; });
  }

  void SetIssueState(int number, IssueState state) override {
    Write("set state", [&] { Issue(number).open = state == IssueState::kOpen; });
  }

  void SetLabel(PrNumber pr, const std::string& label, const std::vector<std::string>& /*ours*/) override {
    Write("label", [&] { hosted_.labels[pr] = label; });
  }

  void PublishCheck(const CommitCheck& check) override {
    Write("check", [&] { hosted_.checks[check.pr] = check; });
  }
  bool ChecksHaveSummary() const override { return false; }
  bool IsShortOfWrites() const override { return hosted_.short_of_writes; }

  void DispatchWorkflow(const std::string& workflow, const std::string& ref,
                        const std::map<std::string, std::string>& inputs) override {
    Write("dispatch", [&] { hosted_.dispatches.push_back({workflow, ref, inputs}); });
  }

 private:
  ForgeIssue& Issue(int number) {
    if (!hosted_.issues.contains(number)) throw ForgeError(ForgeError::Kind::kNotFound, "no such issue", {}, 404);
    return hosted_.issues.at(number);
  }

  template <typename Effect>
  void Write(const std::string& name, const Effect& effect) {
    hosted_.Call(name, [&] {
      effect();
      ++hosted_.writes;
    });
  }

  Hosted& hosted_;
  std::string name_ = "acme/keeper";
};

}  // namespace nightjar
