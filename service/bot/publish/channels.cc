#include "bot/publish/channels.h"

#include <algorithm>

#include "base/text.h"
#include "report/posts/issue_posts.h"

namespace nightjar {
namespace {

class CommentChannel : public Channel {
 public:
  CommentChannel(Forge& forge, const WantedComment& wanted) : forge_(forge), wanted_(wanted) {}

  std::string_view noun() const override { return "comment"; }
  std::vector<OwnComment> ListOwn() override {
    return forge_.OwnComments(wanted_.issue, wanted_.marker, wanted_.written_after);
  }
  int64_t Create() override { return forge_.CreateComment(wanted_.issue, wanted_.body); }
  bool Edit(int64_t id) override {
    return IgnoringNotFound([&] { forge_.EditComment(wanted_.issue, id, wanted_.body); });
  }
  void Discard(int64_t duplicate, int64_t) override { forge_.DeleteComment(wanted_.issue, duplicate); }

 private:
  Forge& forge_;
  const WantedComment& wanted_;
};

class IssueChannel : public Channel {
 public:
  IssueChannel(Forge& forge, const WantedIssue& wanted) : forge_(forge), wanted_(wanted) {}

  std::string_view noun() const override { return "issue"; }

  std::vector<OwnComment> ListOwn() override {
    std::vector<OwnComment> own;
    for (ForgeIssue& issue : forge_.OwnIssues(kIssueMarkerPrefix, wanted_.text.written_after)) {
      const auto marks = [&](const std::string& marker) { return Trim(issue.body).starts_with(marker); };
      if (marks(wanted_.text.marker) || std::ranges::any_of(wanted_.other_markers, marks)) {
        own.push_back({issue.number, std::move(issue.body)});
      }
    }
    return own;
  }

  int64_t Create() override { return forge_.CreateIssue(wanted_.title, wanted_.text.body); }

  bool Edit(int64_t id) override {
    const std::optional<ForgeIssue> issue = forge_.FindIssue(static_cast<int>(id));
    // Whoever transferred it has taken it over.
    if (issue && !issue->transferred && Trim(issue->body) != Trim(wanted_.text.body)) {
      forge_.EditIssue(static_cast<int>(id), wanted_.text.body);
    }
    return issue.has_value();
  }

  void Discard(int64_t duplicate, int64_t original) override {
    // The edit comes last, as it removes the marker by which a second try would find the duplicate.
    MoveIssueTo(forge_, static_cast<int>(duplicate), IssueState::kNotPlanned);
    forge_.EditIssue(static_cast<int>(duplicate), wanted_.duplicate_body(static_cast<int>(original)));
  }

 private:
  Forge& forge_;
  const WantedIssue& wanted_;
};

}  // namespace

std::unique_ptr<Channel> ChannelFor(Forge& forge, const WantedComment& wanted) {
  return std::make_unique<CommentChannel>(forge, wanted);
}

std::unique_ptr<Channel> ChannelFor(Forge& forge, const WantedIssue& wanted) {
  return std::make_unique<IssueChannel>(forge, wanted);
}

void MoveIssueTo(Forge& forge, int number, IssueState state) {
  const std::optional<ForgeIssue> issue = forge.FindIssue(number);
  if (issue && !issue->transferred && issue->open != (state == IssueState::kOpen)) forge.SetIssueState(number, state);
}

}  // namespace nightjar
