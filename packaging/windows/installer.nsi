; Built by for_windows.py. It writes only to its own folder, the Start menu and HKCU, and so never
; to the user's data in ~\.agents\kxen.

!if /FileExists "${NSISDIR}\Stubs\lzma_solid-amd64-unicode"
  Target amd64-unicode
!else
  Unicode true
!endif

!include MUI2.nsh

!define NAME "Kxen Desktop"
!define REGISTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\KxenDesktop"

Name "${NAME}"
OutFile "${TARGET}"
InstallDir "$LOCALAPPDATA\Programs\${NAME}"
InstallDirRegKey HKCU "${REGISTRY}" InstallLocation
RequestExecutionLevel user
ManifestDPIAware true
BrandingText "${NAME} ${VERSION}"
SetCompressor /SOLID lzma
SetCompressorDictSize 64  ; The commands hold the same code, which is then stored once.

VIProductVersion "${VERSION}.0"
VIAddVersionKey /LANG=0 ProductName "${NAME}"
VIAddVersionKey /LANG=0 FileDescription "${NAME} Setup"
VIAddVersionKey /LANG=0 FileVersion "${VERSION}"
VIAddVersionKey /LANG=0 LegalCopyright "MIT licence"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${PANEL}"
!define MUI_FINISHPAGE_RUN "$INSTDIR\kxen-desktop.exe"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "$(DataStays)"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE SimpChinese

LangString Running ${LANG_ENGLISH} "${NAME} is running. Quit it, then choose Retry."
LangString Running ${LANG_SIMPCHINESE} "${NAME} 正在运行。请先退出它，然后选择“重试”。"
LangString DataStays ${LANG_ENGLISH} "${NAME} will be removed. Your conversations and settings stay, in $PROFILE\.agents\kxen."
LangString DataStays ${LANG_SIMPCHINESE} "将卸载 ${NAME}。你的对话和设置会保留在 $PROFILE\.agents\kxen。"

; A program that is running cannot be opened for writing. It is never killed: it may be saving.
!macro RemoveProgram
  check:
  FindFirst $0 $1 "$INSTDIR\kxen*.exe"
  ${DoWhile} $1 != ""
    FileOpen $2 "$INSTDIR\$1" a
    ${If} $2 == ""
      FindClose $0
      MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(Running)" /SD IDCANCEL IDRETRY check
      Abort
    ${EndIf}
    FileClose $2
    FindNext $0 $1
  ${Loop}
  FindClose $0
  ${If} ${FileExists} "$INSTDIR\_internal\kxen_desktop\*.*"
    RMDir /r "$INSTDIR\_internal"
    Delete "$INSTDIR\kxen*.exe"
  ${EndIf}
!macroend

Section
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "${PROGRAM}\*.*"
  File /oname=LICENSE.txt "${LICENCE}"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\${NAME}.lnk" "$INSTDIR\kxen-desktop.exe"

  WriteRegStr HKCU "${REGISTRY}" DisplayName "${NAME}"
  WriteRegStr HKCU "${REGISTRY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${REGISTRY}" DisplayIcon "$INSTDIR\kxen-desktop.exe"
  WriteRegStr HKCU "${REGISTRY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${REGISTRY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${REGISTRY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${REGISTRY}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD HKCU "${REGISTRY}" NoModify 1
  WriteRegDWORD HKCU "${REGISTRY}" NoRepair 1
SectionEnd

Section Uninstall
  !insertmacro RemoveProgram
  Delete "$SMPROGRAMS\${NAME}.lnk"
  Delete "$INSTDIR\LICENSE.txt"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  DeleteRegKey HKCU "${REGISTRY}"
SectionEnd
