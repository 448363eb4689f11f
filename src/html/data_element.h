#pragma once

#include <string>
#include <string_view>

namespace opvet {

// A <script> element that holds `json` deflated and in base64, for page/data.js. In that form no
// text of a run can end the element.
std::string data_element(std::string_view attributes, std::string_view json);

}  // namespace opvet
