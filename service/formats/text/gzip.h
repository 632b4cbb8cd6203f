#pragma once

#include <string>
#include <string_view>

namespace nightjar {

inline bool IsGzip(std::string_view bytes) { return bytes.starts_with("\x1F\x8B"); }

// Unpacks every member. Throws LimitError as soon as the output passes `max_bytes`, InputError if it is damaged.
std::string Gunzip(std::string_view bytes, const std::string& name, size_t max_bytes);

}  // namespace nightjar
