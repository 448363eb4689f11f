#include "report/escape.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace opvet {
namespace {

constexpr char32_t kNotUtf8 = 0xFFFD;

struct Character {
  char32_t code;
  size_t size;
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const size_t size = std::countl_one(lead);
  if (size == 0) return {lead, 1};
  if (size == 1 || size > 4 || size > text.size()) return {kNotUtf8, 1};
  char32_t code = lead & (0x7F >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if ((byte & 0xC0) != 0x80) return {kNotUtf8, 1};
    code = code << 6 | (byte & 0x3F);
  }
  constexpr std::array<char32_t, 5> kLeast = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < kLeast[size] || code > 0x10FFFF || surrogate) return {kNotUtf8, 1};
  return {code, size};
}

// Controls, line separators, what reorders text on screen, and what XML forbids.
bool is_unsafe(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069) || (code >= kNotUtf8 && code <= 0xFFFF);
}

// Copies `text`, but hands unsafe characters, quotes and backslashes to `escape`.
template <class Escape>
void append_escaped(std::string& out, std::string_view text, Escape escape) {
  while (true) {
    const auto special = std::ranges::find_if(text, [](uint8_t byte) {
      return byte < 0x20 || byte > 0x7E || byte == '"' || byte == '\\';
    });
    out += text.substr(0, special - text.begin());
    text.remove_prefix(special - text.begin());
    if (text.empty()) return;
    const auto [code, size] = first_character(text);
    if (code < 0x80 || is_unsafe(code)) {
      escape(code, text.substr(0, size));
    } else {
      out += text.substr(0, size);
    }
    text.remove_prefix(size);
  }
}

}  // namespace

std::string printable(std::string_view text) {
  std::string out;
  append_escaped(out, text, [&](char32_t code, std::string_view bytes) {
    if (code == '\n' || code == '\t' || !is_unsafe(code)) {
      out += bytes;
    } else {
      for (const uint8_t byte : bytes) out += fmt::format("\\x{:02x}", byte);
    }
  });
  return out;
}

std::string printable_name(std::string_view name) {
  std::string text = printable(name);
  std::ranges::replace_if(text, [](char letter) { return letter == '\n' || letter == '\t'; }, ' ');
  return text;
}

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  append_escaped(out, text, [&](char32_t code, std::string_view bytes) {
    if (code == '\n') {
      out += "\\n";
    } else if (is_unsafe(code)) {
      out += fmt::format("\\u{:04x}", static_cast<uint32_t>(code));
    } else {
      out.append("\\").append(bytes);
    }
  });
  out += '"';
}

std::string shell_quoted(std::string_view word) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@";
  if (!word.empty() && word.find_first_not_of(kPlain) == word.npos) return std::string(word);
  std::string out = "'";
  for (const char character : word) {
    out += character;
    if (character == '\'') out += "\\''";
  }
  return out + "'";
}

}  // namespace opvet
