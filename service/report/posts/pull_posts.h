#pragma once

// report/posts: the texts that only the service sends. A PR gets a follow-up, a check's title and replies to commands;
// a branch gets notices. The verdict comment and the nightly summary are in report/present, as commands print them too.
// Each comment starts with a hidden marker, by which the service finds it again.

#include <cstdint>
#include <string>

#include "report/present/comment.h"

namespace nightjar {

// The follow-up that announces an alarm, since an edit notifies nobody. `earlier` counts the PR's follow-ups for that
// verdict before it.
std::string AlertMarker(Verdict verdict, int64_t earlier = 0);
std::string RenderAlert(const ReportContext& context, const Assessment& assessment, int64_t earlier = 0);
// What takes its place once that alarm has ended. It says how, or else by `context` that it was withdrawn.
std::string RenderEndedAlert(const ReportContext& context, const Assessment& assessment, const std::string& marker);

// One line of plain text, for a check run or a commit status.
std::string RenderHeadline(const ReportContext& context, const Assessment& assessment);

}  // namespace nightjar
