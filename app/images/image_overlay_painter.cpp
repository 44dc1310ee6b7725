#include "app/images/image_overlay_painter.h"

#include "resources/embedded.h"

#include <QFontDatabase>
#include <QPainter>

namespace cairn {
namespace {

class ImageOverlayPainter final : public OverlayPainter {
public:
    ImageOverlayPainter(QImage& image, double scale) : painter_(&image) {
        // ImGui specifies font size by line height, Qt by em size.
        constexpr int font_size_pixels = 13;
        const std::string_view font_data = get_embedded_file("Inter-Regular.otf");
        font_id_ = QFontDatabase::addApplicationFontFromData(QByteArrayView(font_data).toByteArray());
        QFont font(QFontDatabase::applicationFontFamilies(font_id_));
        font.setPixelSize(font_size_pixels);
        font.setHintingPreference(QFont::PreferNoHinting);
        font.setStyleStrategy(QFont::NoSubpixelAntialias);
        painter_.setFont(font);
        painter_.setRenderHint(QPainter::Antialiasing);
        painter_.scale(scale, scale);
    }
    ImageOverlayPainter(const ImageOverlayPainter&) = delete;
    ImageOverlayPainter& operator=(const ImageOverlayPainter&) = delete;
    ~ImageOverlayPainter() override { QFontDatabase::removeApplicationFont(font_id_); }

    void draw_line(const glm::dvec2& start, const glm::dvec2& end, const Color& color, double width) override {
        painter_.setPen(QPen(to_qcolor(color), width, Qt::SolidLine, Qt::FlatCap));
        painter_.drawLine(QLineF(start.x, start.y, end.x, end.y));
    }

    void fill_rectangle(const glm::dvec2& corner, const glm::dvec2& size, const Color& color,
                        double corner_radius) override {
        painter_.setPen(Qt::NoPen);
        painter_.setBrush(to_qcolor(color));
        painter_.drawRoundedRect(QRectF(corner.x, corner.y, size.x, size.y), corner_radius, corner_radius);
    }

    void draw_text(const glm::dvec2& corner, std::string_view text, const Color& color) override {
        constexpr double baseline = 0.8 * line_height;
        painter_.setPen(to_qcolor(color));
        painter_.drawText(QPointF(corner.x, corner.y + baseline), QString::fromUtf8(text));
    }

    double get_text_width(std::string_view text) const override {
        return QFontMetricsF(painter_.font()).horizontalAdvance(QString::fromUtf8(text));
    }

private:
    static QColor to_qcolor(const Color& color) { return QColor::fromRgbF(color.r, color.g, color.b, color.a); }

    QPainter painter_;
    int font_id_ = -1;
};

}  // namespace

void draw_overlays(const Overlays& overlays, Image& image) {
    constexpr double margin = 12;
    if (!overlays.request.settings.has_overlays()) return;
    QImage target_image(reinterpret_cast<uchar*>(image.pixels.data()), image.size.x, image.size.y,
                        QImage::Format_RGBA8888);
    ImageOverlayPainter painter(target_image, overlays.request.pixel_scale);
    overlays.draw(painter, {margin, overlays.projector.get_viewport_size().y - margin});
}

}  // namespace cairn
