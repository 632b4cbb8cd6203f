#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace nightjar {

// One of two ways to write a kind of value, such as the decimal mark, as given by the user or shown by a file.
// A reader guesses at doubtful values; if the rest of the file proves the guess wrong, the file is read once more.
class Convention {
 public:
  struct Words {
    std::array<std::string_view, 2> hints;  // The user's word for each way.
    std::string_view option;                // Such as "date-order".
    std::string_view doubt;                 // What a doubtful value may mean.
  };

  // Throws InputError if `hint` is neither empty nor one of the two.
  Convention(const Words& words, std::string_view hint);

  // 0 or 1, once given or settled.
  std::optional<int> known() const { return known_; }
  bool IsShown(int way) const { return shown_[way].has_value(); }

  bool InDoubt() const { return doubtful_.has_value(); }

  // `text` can only be read this way.
  void Show(int way, std::string_view text, size_t line);

  // `text` could be read either way, and was read as `guess`. If `safe`, the guess stands when nothing contradicts it.
  void Guess(int guess, bool safe, std::string_view text, size_t line);

  // True if a guess was wrong, so that the file must be read again. Throws InputError if the doubt remains.
  bool Settle(const std::string& name);

 private:
  struct Witness {
    std::string text;
    size_t line = 0;
  };

  Words words_;
  std::optional<int> known_;
  std::array<std::optional<Witness>, 2> shown_;
  std::array<bool, 2> guessed_ = {};
  std::optional<Witness> doubtful_;
};

}  // namespace nightjar
