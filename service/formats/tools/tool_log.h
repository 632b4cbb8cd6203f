#pragma once

// formats/tools: one reader for the output of each benchmark or load-test tool. Tools that print text share the helpers
// here; those that write JSON or a table use json_tools.h or tool_table.h. Each reader knows its tool's units, and
// which way is better.

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text/number_reader.h"
#include "formats/text/results_builder.h"

// What the readers of console output share.
namespace nightjar {

// `text` without colour codes, overwritten progress and the timestamps of a CI log. Line numbers stay.
std::string CleanLog(std::string_view text);

// Calls `visit(line, number)`, and adds the file and the line to a BadValue. `numbers` replace the lines' own.
void ForEachLine(std::string_view text, const std::string& name,
                 const std::function<void(std::string_view, size_t)>& visit, std::span<const size_t> numbers = {});

// Removes the first word from `text` and returns it. Empty at the end.
std::string_view TakeWord(std::string_view& text);

// Calls `read`, and once more from the start if it guessed the decimal mark wrongly.
void ReadWithNumbers(ResultsBuilder& builder, NumberReader::Habit habit,
                     const std::function<void(NumberReader&)>& read);

// A number from a tool that never groups digits, so that a comma can only mark decimals. Throws BadValue.
double ReadUngroupedNumber(std::string text);

}  // namespace nightjar
