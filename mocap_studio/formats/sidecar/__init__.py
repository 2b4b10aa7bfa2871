"""The JSON file beside a clip, which tells a game engine what FBX and glTF cannot."""
