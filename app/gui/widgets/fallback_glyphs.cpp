#include "app/gui/widgets/fallback_glyphs.h"

#include <QFontMetrics>
#include <QImage>
#include <QPainter>
#include <imgui.h>

namespace cairn {
namespace {

constexpr std::size_t max_character_count = 2000;

/// ImGui specifies font size as line height, Qt as em size.
constexpr float glyph_height_fraction = 0.82F;

}  // namespace

bool FallbackGlyphs::add_missing_characters(std::string_view text) {
    const std::size_t previous_count = characters_.size();
    const ImFont& body_font = *ImGui::GetIO().Fonts->Fonts[0];
    for (const QChar character : QString::fromStdString(std::string(text))) {
        const bool is_missing = character.isPrint() && body_font.FindGlyphNoFallback(character.unicode()) == nullptr;
        if (is_missing && characters_.size() < max_character_count) characters_.insert(character.unicode());
    }
    return characters_.size() > previous_count;
}

void FallbackGlyphs::build_atlas() const {
    if (characters_.empty()) return;
    ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
    const int line_height = static_cast<int>(atlas.ConfigData[0].SizePixels);
    QFont font;
    font.setPixelSize(static_cast<int>(static_cast<float>(line_height) * glyph_height_fraction));
    const int first_rectangle_index = atlas.CustomRects.Size;
    for (const char16_t character : characters_) {
        const int advance = QFontMetrics(font).horizontalAdvance(QChar(character));
        atlas.AddCustomRectFontGlyph(atlas.Fonts[0], character, std::max(advance, 1), line_height,
                                     static_cast<float>(advance));
    }

    unsigned char* pixels = nullptr;
    int width = 0;
    int height = 0;
    atlas.GetTexDataAsAlpha8(&pixels, &width, &height);
    QImage image(pixels, width, height, width, QImage::Format_Alpha8);
    QPainter painter(&image);
    painter.setFont(font);
    for (int index = first_rectangle_index; const char16_t character : characters_) {
        const ImFontAtlasCustomRect& rectangle = *atlas.GetCustomRectByIndex(index++);
        painter.drawText(QRect(rectangle.X, rectangle.Y, rectangle.Width, rectangle.Height), Qt::AlignCenter,
                         QChar(character));
    }
}

}  // namespace cairn
