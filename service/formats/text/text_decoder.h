#pragma once

#include <string>
#include <string_view>

namespace nightjar {

// `bytes` as valid UTF-8, with no byte order mark and with LF or CRLF line ends. Reads UTF-8, UTF-16 and Windows-1252.
// The result points into `bytes` or into `storage`. Throws InputError for what is no text.
std::string_view DecodeText(std::string_view bytes, const std::string& name, std::string& storage);

// The line, counted from 1, that `offset` lies on.
size_t LineAt(std::string_view text, size_t offset);

// Removes the first line from `text` and returns it without its line end.
std::string_view TakeLine(std::string_view& text);

}  // namespace nightjar
