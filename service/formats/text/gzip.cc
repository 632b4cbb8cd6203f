#include "formats/text/gzip.h"

#define ZLIB_CONST
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <memory>

#include "base/error.h"

namespace nightjar {

std::string Gunzip(std::string_view bytes, const std::string& name, size_t max_bytes) {
  constexpr int kGzipOnly = 16;
  constexpr size_t kChunk = 1 << 16;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + kGzipOnly) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);
  std::string text;
  std::string chunk(kChunk, '\0');
  while (true) {
    const size_t offered = std::min(bytes.size(), kChunk);
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream.avail_in = offered;
    stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
    stream.avail_out = kChunk;
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) {
      throw InputError(
          fmt::format("{}: damaged gzip data: {}", name, stream.msg != nullptr ? stream.msg : "it is cut short"));
    }
    bytes.remove_prefix(offered - stream.avail_in);
    const size_t made = kChunk - stream.avail_out;
    if (made > max_bytes - text.size()) {
      throw LimitError(fmt::format("{}: unpacks to more than {} bytes", name, max_bytes));
    }
    text.append(chunk, 0, made);
    if (status != Z_STREAM_END) continue;
    if (bytes.find_first_not_of('\0') == std::string_view::npos) return text;
    inflateReset(&stream);
  }
}

}  // namespace nightjar
