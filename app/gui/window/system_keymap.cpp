#include "app/gui/window/system_keymap.h"

#include <QFile>
#include <QGuiApplication>
#include <wayland-client.h>
#include <xkbcommon/xkbcommon-x11.h>
#include <xkbcommon/xkbcommon.h>

#include <memory>

namespace cairn {
namespace {

/// Owns an object of a C library.
template <typename Object>
using LibraryObject = std::unique_ptr<Object, void (*)(Object*)>;

std::vector<KeyboardLayout> list_layouts(xkb_keymap* keymap) {
    std::vector<KeyboardLayout> layouts(keymap != nullptr ? xkb_keymap_num_layouts(keymap) : 0);
    for (xkb_layout_index_t index = 0; index < layouts.size(); ++index) {
        for (xkb_keycode_t scan_code = 0; scan_code < layouts[index].size(); ++scan_code) {
            const xkb_keysym_t* symbols = nullptr;
            if (xkb_keymap_key_get_syms_by_level(keymap, scan_code, index, 0, &symbols) > 0)
                layouts[index][scan_code] = QChar::toUpper(char32_t{xkb_keysym_to_utf32(*symbols)});
        }
    }
    return layouts;
}

SystemKeymap read_x11_keymap(xkb_context* context, xcb_connection_t* connection) {
    const std::int32_t device_id = xkb_x11_get_core_keyboard_device_id(connection);
    if (device_id < 0) return {};
    const LibraryObject<xkb_keymap> keymap(
        xkb_x11_keymap_new_from_device(context, connection, device_id, XKB_KEYMAP_COMPILE_NO_FLAGS), xkb_keymap_unref);
    if (!keymap) return {};
    const LibraryObject<xkb_state> state(xkb_x11_state_new_from_device(keymap.get(), connection, device_id),
                                         xkb_state_unref);
    if (!state) return {};
    return {list_layouts(keymap.get()), xkb_state_serialize_layout(state.get(), XKB_STATE_LAYOUT_EFFECTIVE)};
}

/// The results of the Wayland callbacks.
struct WaylandSeat {
    LibraryObject<wl_seat> seat{nullptr, wl_seat_destroy};
    bool has_keyboard = false;
    QByteArray keymap_text{};
};

void on_wayland_global(void* data, wl_registry* registry, std::uint32_t name, const char* interface_name,
                       std::uint32_t /*version*/) {
    static constexpr wl_seat_listener seat_listener{[](void* seat_data, wl_seat*, std::uint32_t capabilities) {
                                                        static_cast<WaylandSeat*>(seat_data)->has_keyboard =
                                                            (capabilities & WL_SEAT_CAPABILITY_KEYBOARD) != 0;
                                                    },
                                                    nullptr};
    LibraryObject<wl_seat>& seat = static_cast<WaylandSeat*>(data)->seat;
    if (seat || std::string_view(interface_name) != wl_seat_interface.name) return;
    seat.reset(static_cast<wl_seat*>(wl_registry_bind(registry, name, &wl_seat_interface, 1)));
    wl_seat_add_listener(seat.get(), &seat_listener, data);
}

void on_wayland_keymap(void* data, wl_keyboard* /*keyboard*/, std::uint32_t /*format*/, std::int32_t descriptor,
                       std::uint32_t size_bytes) {
    QFile file;
    if (!file.open(descriptor, QIODevice::ReadOnly, QFileDevice::AutoCloseHandle)) return;
    if (const uchar* bytes = file.map(0, size_bytes, QFileDevice::MapPrivateOption))
        static_cast<WaylandSeat*>(data)->keymap_text = QByteArray(reinterpret_cast<const char*>(bytes), size_bytes);
}

/// A compositor sends the keymap to every new keyboard object, so a temporary connection is enough.
SystemKeymap read_wayland_keymap(xkb_context* context) {
    constexpr auto ignore_event = [](auto...) {};
    const wl_registry_listener registry_listener{on_wayland_global, ignore_event};
    wl_keyboard_listener keyboard_listener{};
    keyboard_listener.keymap = on_wayland_keymap;
    keyboard_listener.modifiers = ignore_event;

    const LibraryObject<wl_display> display(wl_display_connect(nullptr), wl_display_disconnect);
    if (!display) return {};
    const LibraryObject<wl_registry> registry(wl_display_get_registry(display.get()), wl_registry_destroy);
    WaylandSeat result;
    wl_registry_add_listener(registry.get(), &registry_listener, &result);
    wl_display_roundtrip(display.get());  // Receives the seat.
    wl_display_roundtrip(display.get());  // Receives its capabilities.
    if (!result.has_keyboard) return {};
    const LibraryObject<wl_keyboard> keyboard(wl_seat_get_keyboard(result.seat.get()), wl_keyboard_destroy);
    wl_keyboard_add_listener(keyboard.get(), &keyboard_listener, &result);
    wl_display_roundtrip(display.get());
    if (result.keymap_text.isEmpty()) return {};
    const LibraryObject<xkb_keymap> keymap(
        xkb_keymap_new_from_string(context, result.keymap_text.constData(), XKB_KEYMAP_FORMAT_TEXT_V1,
                                   XKB_KEYMAP_COMPILE_NO_FLAGS),
        xkb_keymap_unref);
    return {list_layouts(keymap.get()), std::nullopt};
}

}  // namespace

SystemKeymap read_system_keymap() {
    const LibraryObject<xkb_context> context(xkb_context_new(XKB_CONTEXT_NO_DEFAULT_INCLUDES), xkb_context_unref);
    if (!context) return {};
    if (QGuiApplication::platformName().startsWith("wayland")) return read_wayland_keymap(context.get());
    const auto* x11_application = qGuiApp->nativeInterface<QNativeInterface::QX11Application>();
    return x11_application != nullptr ? read_x11_keymap(context.get(), x11_application->connection()) : SystemKeymap{};
}

}  // namespace cairn
