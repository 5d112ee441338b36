# bash completion for daybook. It needs neither bash-completion nor more than the bash 3.2 of macOS.
# shellcheck shell=bash

# Sets `commands`, and for the command $1 its `options` (a value's offer follows =) and its operands' offers.
_daybook_describe() {
    commands=help first='' later='' options=()
@TABLE@
}

_daybook_candidates() {
    local word
    for word in $1; do
        case $word in
        FILE) compgen -f -- "$2" ;;
        FOLDER) compgen -d -- "$2" ;;
        ID | REPOSITORY | BRANCH | DEVICE) command daybook complete --no-refresh -- "$word" "$2" 2>/dev/null ;;
        "$2"*) printf '%s\n' "$word" ;;
        esac
    done
}

_daybook_offer() {
    local word
    [[ $1 == *FILE* || $1 == *FOLDER* ]] && compopt -o filenames 2>/dev/null
    while IFS=$'\t' read -r word _; do
        COMPREPLY+=("$word")
    done < <(_daybook_candidates "$1" "$2")
}

# If $1 is an option that takes a value, sets `value` to its offer.
_daybook_takes_value() {
    local option
    for option in "${options[@]}"; do
        [[ $option == "$1="* ]] && value=${option#*=} && return
    done
}

_daybook() {
    local commands first later options value word name='' operands=0 in_value='' IFS=$' \t\n'
    COMPREPLY=()
    _daybook_describe browse
    # bash splits --by=day into three words.
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        if [[ $in_value ]]; then
            [[ $word == = ]] || in_value=''
        elif [[ $word == -* ]]; then
            _daybook_takes_value "$word" && in_value=yes
        elif [[ $name ]]; then
            operands=$((operands + 1))
        else
            name=$word
            _daybook_describe "$name"
        fi
    done
    if [[ $in_value ]]; then
        _daybook_offer "$value" "$2"
    elif [[ $2 == -* ]]; then
        _daybook_offer "${options[*]%%=*}" "$2"
    elif [[ ! $name || ($name == help && $operands == 0) ]]; then
        _daybook_offer "$commands" "$2"
    elif [[ $operands == 0 ]]; then
        _daybook_offer "$first" "$2"
    else
        _daybook_offer "$later" "$2"
    fi
}

complete -F _daybook daybook
