#include "report/posts/notices.h"

#include <fmt/format.h>

#include "base/markdown.h"

namespace nightjar {

std::string RenderRetractedSummary(const ReportContext& context, const std::string& commit) {
  const View view = View().Set("commit", context.links.Commit(commit)).Set("branch", Code(context.snapshot().branch()));
  return SummaryMarker(context, commit) + "\n" + context.templates.Render("summary-retracted.md", view);
}

std::string SilenceMarker(const ReportContext& context, const Nightly& last) {
  return fmt::format("{}<!-- since {} -->", NightlyMarker(context, "silence", context.snapshot().CommitAt(last.place)),
                     FormatTime(last.received_at));
}

std::string RenderSilence(const ReportContext& context, const Nightly& last, Medium medium) {
  const Snapshot& snapshot = context.snapshot();
  const size_t waiting = snapshot.pulls().Between(last.place, snapshot.line().End()).size();
  return RenderForNightly(context, last, medium, "silence", SilenceMarker(context, last),
                          [&](const Presenter&) { return View().Count("waiting", waiting); });
}

}  // namespace nightjar
