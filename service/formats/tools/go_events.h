#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nightjar {

// What one package printed.
struct GoOutput {
  std::string text;
  std::vector<size_t> lines;  // For each line of the text, the line of the file on which it ends.
};

// True if `text` starts with an event of `go test -json`.
bool StartsWithGoEvent(std::string_view text);

// True if any line does.
bool HasGoEvents(std::string_view text);

// Joins the pieces that the events hold. Other lines, such as standard error's, come as one more package.
// Throws InputError with `name` and the line.
std::vector<GoOutput> UnwrapGoEvents(std::string_view text, const std::string& name);

}  // namespace nightjar
