#pragma once

// formats: turns the bytes of users' files into the model, with no I/O. ReadResults recognises a file by its content
// and hands it to the reader of that table or tool. A file is read whole or refused with its place and cause.

#include <string>
#include <string_view>
#include <vector>

#include "formats/text/read_options.h"
#include "model/results.h"

namespace nightjar {

// Reads any supported file, whole or not at all. Throws InputError with the place and the cause, or LimitError.
Results ReadResults(std::string_view bytes, const ReadOptions& options);

std::vector<std::string> InputFormats();

}  // namespace nightjar
