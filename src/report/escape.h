#pragma once

#include <string>
#include <string_view>

namespace opvet {

// Text that is safe on a terminal and in XML: control characters other than newline and tab, and
// bytes that are not UTF-8, are spelled \xNN.
std::string printable(std::string_view text);

// The same for a name, which stays on its line and in its column.
std::string printable_name(std::string_view name);

// Appends a JSON string. Bytes that are not UTF-8 become U+FFFD.
void append_json_string(std::string& out, std::string_view text);

// One word of a POSIX shell command.
std::string shell_quoted(std::string_view word);

}  // namespace opvet
