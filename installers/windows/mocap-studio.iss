; Inno Setup 6.3 or later. build.py compiles it, and defines Version and Work.

[Setup]
AppId=MocapStudio
AppName=Mocap Studio
AppVersion={#Version}
DefaultDirName={autopf}\Mocap Studio
DisableProgramGroupPage=yes
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=dialog
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
ChangesAssociations=yes
SetupIconFile={#Work}\mocap-studio\icon.ico
UninstallDisplayIcon={app}\Mocap Studio.exe
SolidCompression=yes
WizardStyle=modern

[Tasks]
Name: desktopicon; Description: "{cm:CreateDesktopIcon}"; Flags: unchecked

[InstallDelete]
; An earlier version's libraries and entry points must not mix with these.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Work}\frozen\mocap-studio\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\Mocap Studio"; Filename: "{app}\Mocap Studio.exe"
Name: "{autodesktop}\Mocap Studio"; Filename: "{app}\Mocap Studio.exe"; Tasks: desktopicon

[Registry]
#include Work + "\file-types.iss"

[Run]
Filename: "{app}\Mocap Studio.exe"; Description: "{cm:LaunchProgram,Mocap Studio}"; Flags: nowait postinstall skipifsilent
