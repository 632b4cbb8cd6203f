#include "formats/pulls_reader.h"

#include "formats/reading.h"

namespace nightjar {
namespace {

constexpr Time kMergeTime = 1778772600;  // 2026-05-14T15:30:00Z

std::string PullsRefusal(std::string_view text) {
  return RefusalOf([&] { ReadPulls(text, "in"); });
}

TEST_CASE("a table and gh's JSON give the same merged PRs") {
  const std::vector<PullRequest> expected = {
      {PrNumber(12), "Say \"hi\"; go", kMergeTime, "abcdef1", "main", "hi", "1234567", 2}};
  for (const std::string_view text : {
           "pr\ttitle\tmergedAt\tmergeCommit\tbase\theadRefName\theadRefOid\tcommits\n"
           "12\tSay \"hi\"; go\t2026-05-14T15:30:00Z\tabcdef1\tmain\thi\t1234567\t2\n"
           "Total\t1\t\t\n"
           "12\tSay \"hi\"; go\t2026-05-14T15:30:00Z\tabcdef1\tmain\thi\t1234567\t2\n",
           "Merged in May\r\nTitle;PR;Merged At;Merge Commit;Base;Head Ref Name;Head Ref Oid;Commits\r\n"
           "\"Say \"\"hi\"\";\ngo\";#12;14.05.2026 15:30;ABCDEF1;main;hi;1234567;2\r\n",
           R"([{"number": 12, "title": "Say \"hi\"; go", "mergedAt": "2026-05-14T15:30:00Z", "baseRefName": "main",
                "mergeCommit": {"oid": "abcdef1"}, "headRefName": "hi", "headRefOid": "1234567", "commits": [{}, {}]},
               {"number": 13, "mergedAt": null, "mergeCommit": null},
               {"number": 14, "mergedAt": "0001-01-01T00:00:00Z", "mergeCommit": null}])",
       }) {
    CAPTURE(text);
    CHECK(ReadPulls(text, "in") == expected);
  }
}

TEST_CASE("a row with a head and no merge is an open PR, unless it is closed or listed as merged too") {
  const std::vector<PullRequest> expected = {{.number = PrNumber(13), .head_commit = "1234567"},
                                             {PrNumber(15), "", MakeTime(2026, 5, 4), "abcdef1", "", "", "7654321"}};
  for (const std::string_view text : {
           "pr,mergedAt,mergeCommit,headRefOid,state\n13,,abcdef2,1234567,OPEN\n14,,,2345678,CLOSED\n"
           "15,,,3456789\n15,2026-05-04,abcdef1,7654321\n15,,,3456789\n",
           R"([{"number": 13, "mergedAt": null, "mergeCommit": null, "headRefOid": "1234567", "state": "OPEN"},
               {"number": 14, "mergedAt": null, "mergeCommit": null, "headRefOid": "2345678", "state": "CLOSED"},
               {"number": 15, "mergedAt": "2026-05-04T00:00:00Z", "mergeCommit": "abcdef1", "headRefOid": "7654321"}])",
       }) {
    CAPTURE(text);
    CHECK(ReadPulls(text, "in") == expected);
  }
}

TEST_CASE("a PR list may be empty") {
  CHECK(ReadPulls("pr,title,mergedAt,mergeCommit,base,headRefName\n", "in").empty());
  CHECK(ReadPulls("[]", "in").empty());
}

TEST_CASE("a doubtful merge date is settled by other rows or by a hint") {
  const std::string text = "pr,mergedAt,mergeCommit\n1,05/04/2026,abcdef1\n";
  CHECK(ReadPulls(text + "2,05/14/2026,abcdef2\n", "in").at(0).merged_at == MakeTime(2026, 5, 4));
  CHECK(ReadPulls(text, "in", {.date_order = "dmy"}).at(0).merged_at == MakeTime(2026, 4, 5));
  CHECK_HOLDS(PullsRefusal(text), "in:2: \"05/04/2026\" is ambiguous");
}

TEST_CASE("a bad PR list is refused with the place and the cause") {
  const std::string head = "pr,mergedAt,mergeCommit\n";
  CHECK_HOLDS(PullsRefusal(head + "x,2026-05-04,abcdef1\n"), "in:2: column \"pr\": \"x\"");
  CHECK_HOLDS(PullsRefusal(head + "1,soon,abcdef1\n"), "in:2: column \"mergedAt\": \"soon\"");
  CHECK_HOLDS(PullsRefusal(head + "1,2026-05-04,abcdef1\n1,2026-05-04,abcdef2\n"), "in:3: PR 1 is listed twice");
  CHECK_HOLDS(PullsRefusal("pr,title,mergeCommit\n"), "no column \"mergedAt\"");
  CHECK_HOLDS(PullsRefusal(R"([{"number": 1, "title": "a"}])"), "in: at [0]: no \"mergedAt\"; use gh pr list");
}

}  // namespace
}  // namespace nightjar
