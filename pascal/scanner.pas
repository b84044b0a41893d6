{ The words and signs of a term file, one at a time. }
unit scanner;

{$mode objfpc}{$H+}

interface

uses
  SysUtils;

type
  ETableError = class(Exception);

  TScanner = class
  private
    source, content: string;
    position: Integer;
    function at(const start: string): Boolean;
    procedure skip_past(const ending: string);
    procedure skip_layout;
    function escape: string;
    function quoted: string;
  public
    constructor Create(const file_name: string);
    procedure refuse(const reason: string);
    function finished: Boolean;
    function accept(const sign: string): Boolean;
    procedure expect(const sign: string);
    function next_word: string;
  end;

implementation

uses
  Character;

const
  byte_order_mark = #$EF#$BB#$BF;
  word_characters = ['a'..'z', 'A'..'Z', '0'..'9', '_', '.', '+', '-', '?', #128..#255];

{ An empty name stands for standard input. }
constructor TScanner.Create(const file_name: string);
var
  input_file: TextFile;
  line: string;
begin
  source := file_name;
  if source = '' then
    source := 'stdin'
  else if not FileExists(source) then
    raise ETableError.CreateFmt('there is no file %s', [source]);
  AssignFile(input_file, file_name);
  Reset(input_file);
  while not Eof(input_file) do
  begin
    ReadLn(input_file, line);
    content := content + line + #10;
  end;
  CloseFile(input_file);
  position := 1;
  accept(byte_order_mark);
end;

procedure TScanner.refuse(const reason: string);
var
  line: Integer;
begin
  line := 1 + Copy(content, 1, position - 1).CountChar(#10);
  raise ETableError.CreateFmt('%s:%d: %s', [source, line, reason]);
end;

function TScanner.at(const start: string): Boolean;
begin
  Result := Copy(content, position, Length(start)) = start;
end;

procedure TScanner.skip_past(const ending: string);
begin
  if Pos(ending, content, position) = 0 then
    refuse('this is never closed by ' + ending);
  position := Pos(ending, content, position) + Length(ending);
end;

procedure TScanner.skip_layout;
begin
  while position <= Length(content) do
    if content[position] <= ' ' then
      Inc(position)
    else if content[position] = '%' then
      skip_past(#10)
    else if at('/*') then
      skip_past('*/')
    else
      Break;
end;

function TScanner.finished: Boolean;
begin
  skip_layout;
  Result := position > Length(content);
end;

{ Move past the sign, if it comes next. }
function TScanner.accept(const sign: string): Boolean;
begin
  skip_layout;
  Result := at(sign);
  if Result then
    Inc(position, Length(sign));
end;

procedure TScanner.expect(const sign: string);
begin
  if not accept(sign) then
    refuse(Format('expected "%s"', [sign]));
end;

{ What a backslash and the characters after it stand for. }
function TScanner.escape: string;
const
  letters = 'abtnvfr';  { for the characters from #7 on }
var
  letter: Char;
  start, code: Integer;
begin
  letter := content[position + 1];
  Inc(position, 2);
  if letter = 'x' then
  begin
    start := position;
    skip_past('\');
    if not TryStrToInt('$' + Copy(content, start, position - 1 - start), code) then
      refuse('expected hexadecimal digits after \x');
    Result := UTF8Encode(ConvertFromUtf32(code));
  end
  else if Pos(letter, letters) > 0 then
    Result := Chr(6 + Pos(letter, letters))
  else
    Result := letter;
end;

function TScanner.quoted: string;
begin
  Result := '';
  while not at('''') or at('''''') do
    if at(#10) then
      refuse('this quote is never closed')
    else if at('\') then
      Result := Result + escape
    else
    begin
      Result := Result + content[position];
      Inc(position, 1 + Ord(at('''')));
    end;
  Inc(position);
end;

{ A name or a number, without any quotes. }
function TScanner.next_word: string;
var
  start: Integer;
begin
  if accept('''') then
    Exit(quoted);
  start := position;
  while (position <= Length(content)) and (content[position] in word_characters) do
    Inc(position);
  if position = start then
    refuse('expected a name or a number');
  Result := Copy(content, start, position - start);
end;

end.
