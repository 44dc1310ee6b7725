#include "app/gui/state/key_bindings.h"

#include <QString>

namespace cairn {

KeyBindings::KeyBindings() {
    for (const MovementKey& key : movement_keys) movement_characters_ += key.qwerty_character;
}

KeyBindings::KeyBindings(const KeyboardLayout& layout) {
    for (const MovementKey& key : movement_keys)
        movement_characters_ += layout[key.scan_code] != 0 ? layout[key.scan_code] : key.qwerty_character;
}

std::string KeyBindings::format_keys(std::size_t first_index, std::size_t end_index) const {
    std::u32string text;
    for (std::size_t index = first_index; index < end_index; ++index) text += {movement_characters_[index], U' '};
    return QString::fromStdU32String(text).trimmed().toStdString();
}

std::string KeyBindings::get_shortcut(const std::string& default_shortcut) const {
    if (default_shortcut.size() != 1) return default_shortcut;
    // Each letter that a layout moves onto the movement keys frees at least one of the QWERTY letters.
    const std::u32string qwerty_characters = KeyBindings().movement_characters_;
    std::u32string free_letters = qwerty_characters;
    std::erase_if(free_letters,
                  [&](char32_t letter) { return movement_characters_.find(letter) != std::u32string::npos; });
    std::u32string displaced_characters = movement_characters_;
    std::erase_if(displaced_characters,
                  [&](char32_t character) { return qwerty_characters.find(character) != std::u32string::npos; });
    const std::size_t index = displaced_characters.find(static_cast<unsigned char>(default_shortcut.front()));
    return index < free_letters.size() ? std::string(1, static_cast<char>(free_letters[index])) : default_shortcut;
}

}  // namespace cairn
