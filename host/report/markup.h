// Putting text and bytes into HTML and SVG.
#pragma once

#include <string>
#include <string_view>

namespace warpath::report {

// `text` as the content of an element. It may hold any bytes: invalid UTF-8 and control characters are replaced.
std::string escape_markup(std::string_view text);

std::string to_base64(std::string_view bytes);

// A complete HTML document. `title` is escaped here; `style` and `body` are taken as they are.
std::string html_page(std::string_view title, std::string_view style, std::string_view body);

}  // namespace warpath::report
