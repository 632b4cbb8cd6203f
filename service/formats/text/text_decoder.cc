#include "formats/text/text_decoder.h"

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>
#include <unicode/ucsdet.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <stdexcept>

#include "base/error.h"
#include "base/text.h"

namespace nightjar {
namespace {

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
constexpr std::string_view kUtf8 = "UTF-8";

void CheckIcu(UErrorCode status) {
  if (U_FAILURE(status)) throw std::runtime_error(fmt::format("ICU failed: {}", u_errorName(status)));
}

// UTF-16 in either byte order, if ICU sees it; else UTF-8. Its guesses among 8-bit encodings rest on the letter
// frequencies of prose, and are no good for tables of numbers.
std::string EncodingOf(std::string_view bytes) {
  // ICU looks for Latin letters in 30 bytes only, which a title in another script would fill. So several pieces vote.
  constexpr size_t kPieceBytes = 30, kSampleBytes = 210;
  constexpr int32_t kLeastConfidence = 50;
  const std::string_view sample = bytes.substr(0, kSampleBytes);
  UErrorCode status = U_ZERO_ERROR;
  const char* marked = ucnv_detectUnicodeSignature(sample.data(), sample.size(), nullptr, &status);
  if (marked != nullptr && std::string_view(marked).starts_with("UTF-16")) return marked;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  std::map<std::string, int> votes = {{std::string(kUtf8), 0}};
  for (size_t at = 0; at < sample.size(); at += kPieceBytes) {
    const std::string_view piece = sample.substr(at, kPieceBytes);
    ucsdet_setText(detector.getAlias(), piece.data(), piece.size(), &status);
    int32_t count = 0;
    const UCharsetMatch** matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
    for (const UCharsetMatch* match : std::span(matches, count)) {
      const std::string encoding = ucsdet_getName(match, &status);
      if (encoding.starts_with("UTF-16") && ucsdet_getConfidence(match, &status) >= kLeastConfidence) ++votes[encoding];
    }
  }
  return std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second; })->first;
}

// ICU calls this for bytes that are not UTF-8. It goes byte by byte, and not for the whole file, because a file that
// two programs appended to may hold both encodings.
void DecodeAsWindows1252(const void* /*context*/, UConverterToUnicodeArgs* arguments, const char* bytes, int32_t size,
                         UConverterCallbackReason reason, UErrorCode* status) {
  if (reason > UCNV_IRREGULAR) return;  // The converter is only being reset or closed.
  const icu::UnicodeString text(bytes, size, "windows-1252");
  *status = U_ZERO_ERROR;
  ucnv_cbToUWriteUChars(arguments, text.getBuffer(), text.length(), 0, status);
}

std::string ToUtf8(std::string_view bytes, const std::string& encoding, const std::string& name) {
  constexpr size_t kMaxBytes = 512 << 20;  // ICU counts in 32 bits, and a byte may become three.
  if (bytes.size() > kMaxBytes) throw LimitError(fmt::format("{}: larger than 512 MiB; save it as UTF-8", name));
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer converter(ucnv_open(encoding.c_str(), &status));
  ucnv_setToUCallBack(converter.getAlias(), encoding == kUtf8 ? DecodeAsWindows1252 : UCNV_TO_U_CALLBACK_STOP, nullptr,
                      nullptr, nullptr, &status);
  CheckIcu(status);
  std::u16string units(bytes.size(), 0);
  const int32_t size =
      ucnv_toUChars(converter.getAlias(), units.data(), units.size(), bytes.data(), bytes.size(), &status);
  std::string text;
  icu::UnicodeString(/*isTerminated=*/false, units.data(), size).toUTF8String(text);
  if (U_SUCCESS(status)) return text;
  throw InputError(fmt::format(
      "{}:{}: {}", name, LineAt(text, text.size()),
      status == U_TRUNCATED_CHAR_FOUND ? "the UTF-16 text ends in the middle of a character" : "not valid UTF-16"));
}

void RefuseBinary(std::string_view bytes, const std::string& name) {
  using std::string_view_literals::operator""sv;
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kKinds = {{
      {"PK\x03\x04", "a workbook or a zip archive; save the sheet as CSV, or unpack it"},
      {"\xD0\xCF\x11\xE0", "an Excel workbook; save the sheet as CSV"},
      {"\x28\xB5\x2F\xFD", "compressed with Zstandard; unpack it, or use gzip"},
      {"\xFF\xFE\0\0"sv, "UTF-32; save it as UTF-8"},
      {"\0\0\xFE\xFF"sv, "UTF-32; save it as UTF-8"},
  }};
  for (const auto& [magic, kind] : kKinds) {
    if (bytes.starts_with(magic)) throw InputError(fmt::format("{}: the file is {}", name, kind));
  }
}

// A CR amid LF line ends is left alone: it is part of a cell, or a progress line that was overwritten.
bool HasCrLineEnds(std::string_view text) {
  const std::string_view first = text.substr(0, text.find('\n'));
  return first.find('\r') < first.find_last_not_of('\r') ? Trim(text.substr(first.size())).empty()
                                                         : first.size() == text.size() && first.ends_with('\r');
}

}  // namespace

std::string_view DecodeText(std::string_view bytes, const std::string& name, std::string& storage) {
  RefuseBinary(bytes, name);
  std::string_view text = bytes;
  const std::string encoding = EncodingOf(bytes);
  if (encoding != kUtf8 || !IsUtf8(bytes)) text = storage = ToUtf8(bytes, encoding, name);
  while (text.starts_with(kUtf8Mark)) text.remove_prefix(kUtf8Mark.size());
  if (text.ends_with('\x1A')) text.remove_suffix(1);  // The end-of-file mark of `copy` on Windows.
  if (HasCrLineEnds(text)) {
    std::string replaced(text);
    std::replace(replaced.begin(), replaced.end(), '\r', '\n');
    text = storage = std::move(replaced);
  }
  return text;
}

size_t LineAt(std::string_view text, size_t offset) {
  const std::string_view before = text.substr(0, offset);
  return 1 + std::count(before.begin(), before.end(), '\n');
}

std::string_view TakeLine(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  while (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

}  // namespace nightjar
